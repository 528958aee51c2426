import pytest

from tools.guide.bundle import BundleError, bundle_script, bundle_styles


@pytest.fixture
def bundled(tmp_path):
    def bundle(**modules):
        for name, text in modules.items():
            (tmp_path / f"{name}.js").write_text(text)
        return bundle_script(tmp_path / "main.js")

    return bundle


def result_of(chromium, script):
    with chromium.new_context() as context:
        page = context.new_page()
        page.add_script_tag(content=script)
        return page.evaluate("window.result")


def test_modules_may_use_the_same_names(chromium, bundled):
    script = bundled(
        a='function label() { return "a"; }\nvar kept = 1;\nexport const name = () => label() + kept;',
        b='function label() { return "b"; }\nvar kept = 2;\nexport const name = () => label() + kept;',
        c='export function location() { return "c"; }',
        main="""import { name } from "./a.js";
import {
  name as other,
} from "./b.js";
import "./c.js";
function label() { return "main"; }
window.result = [name(), other(), label(), location.href, typeof kept];""",
    )
    assert result_of(chromium, script) == ["a1", "b2", "main", "about:blank", "undefined"]


def test_a_module_runs_once_strictly_and_with_its_text_unchanged(chromium, bundled):
    script = bundled(
        log="export const log = [`two\n\n  // lines`];",
        a='import { log } from "./log.js";\nlog.push("a"); // The end, with no new line',
        main="""import "./a.js";
import { log } from "./log.js";
/** @type {import("./log.js").Log} */
window.result = log;
try { Object.freeze(log).extra = 1; } catch { window.result = [...log, "strict"]; }""",
    )
    assert result_of(chromium, script) == ["two\n\n  // lines", "a", "strict"]


@pytest.mark.parametrize(
    ("main", "other", "said"),
    [
        ('import { b } from "./other.js";', "export const a = 1;\nconst b = 2;", "does not export"),
        ('import "./other.js";', 'import "./main.js";', "import each other"),
        ('import "./other.js";', "export let a = 1;", "export let a"),
        ('import "./other.js";', "export default 1;", "export default"),
        ('import "./other.js";', "const a = 1;\nexport { a };", "export { a }"),
        ('import * as all from "./other.js";', "", "import * as"),
        ('const later = import("./other.js");', "", "const later"),
        ('window.end = "</script>";', "", "inside a page"),
    ],
)
def test_what_it_cannot_join_faithfully_is_refused(bundled, main, other, said):
    with pytest.raises(BundleError) as refusal:
        bundled(main=main, other=other)
    assert said in str(refusal.value)


def test_style_sheets_are_joined_in_order_and_keep_safaris_prefixes(tmp_path):
    (tmp_path / "a.css").write_text("/* First */\na { -webkit-user-select: none; user-select: none; }")
    (tmp_path / "main.css").write_text('@import "a.css";\nb { color: red; }')
    assert bundle_styles(tmp_path / "main.css") == "a{-webkit-user-select:none;user-select:none}b{color:red}"
