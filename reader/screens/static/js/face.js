// What makes the screens a venue's own: its colours, its logo and its welcome text.

import { html } from "./dom.js";
import { webLink } from "./parts.js";
import { prose } from "./prose.js";

/** @import { Screens } from "./screens.js" */

/** @param {Record<string, Record<string, string>>} themes By day and by night, as theme.py gives them. */
export function useThemes(themes) {
  for (const [scheme, colours] of Object.entries(themes)) {
    for (const [name, colour] of Object.entries(colours)) document.documentElement.style.setProperty(`--${scheme}-${name}`, colour);
    document.querySelector(`meta[name="theme-color"][media*="${scheme}"]`)?.setAttribute("content", colours.paper);
  }
}

/** @param {Screens} app */
export function venueLogo({ venue, source }) {
  if (!venue.logo) return null;
  const image = html("img", { class: "logo", src: source.url(venue.logo), alt: "", draggable: "false", onerror: () => image.remove() });
  return image;
}

/**
 * @param {Screens} app
 * @param {Node} [title]
 */
export function welcomeText(app, title) {
  const { text, language, link } = app.catalogue.welcome;
  return (text || link) && html("div", { class: "welcome-text" }, title, text && prose(text, language), webLink(app, link));
}
