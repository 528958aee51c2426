// Languages that staff can choose, by their names.

const LANGUAGES = ["ar", "ca", "cs", "cy", "da", "de", "el", "en", "es", "fi", "fr", "he", "hu", "it", "ja", "ko", "nl", "no", "pl", "pt", "ro", "ru", "sv", "tr", "uk", "zh"];

export function languageName(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export const languageOptions = (...also) =>
  [...new Set([...LANGUAGES, ...also])].map((code) => [code, languageName(code)]).sort((one, other) => one[1].localeCompare(other[1]));
