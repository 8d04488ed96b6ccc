// A conversation opens at its marked passage, unless the browser has a place of its own to go back to.

import { $ } from "./shell.js";

if (performance.getEntriesByType("navigation")[0]?.type === "navigate" && !location.hash) {
  if ($(".turns mark")) $(".turns mark").scrollIntoView({ block: "center" });
  else $(".turns .marked")?.scrollIntoView({ block: "start" });
}
