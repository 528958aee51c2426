/** The first of the `wanted` codes that the venue offers, or else the venue's own language. */
export function pickLanguage({ languages }, wanted = []) {
  const base = (code) => code.split("-")[0];
  for (const code of wanted.map((text) => text.toLowerCase())) {
    const language = languages.find((one) => one.code === code) ?? languages.find((one) => base(one.code) === base(code));
    if (language) return language;
  }
  return languages[0];
}
