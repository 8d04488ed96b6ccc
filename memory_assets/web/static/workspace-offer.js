// Merging two workspaces, or keeping them apart.

import { fetchElement, inTurn, post } from "./requests.js";
import { $, onKeys, toast } from "./shell.js";

function answer(action) {
  const offer = $("#offer");
  // A merge cannot be undone, so a stray key must not answer a question that is out of sight.
  if (!offer || offer.inert || offer.getBoundingClientRect().bottom < 0) return;
  const { name, into } = offer.dataset;
  offer.inert = true;
  inTurn(async () => {
    try {
      await post(`/v1/workspaces/${action}`, { name, into });
      toast(action === "merge" ? `Merged ${name} into ${into}.` : "Kept apart. This will not be asked again.");
      offer.replaceWith((await fetchElement("/", "#offer")) ?? "");
    } catch (error) {
      offer.inert = false;
      toast(`Not saved. ${error.message}`, { failed: true });
    }
  });
}

onKeys({ m: () => answer("merge"), n: () => answer("apart") });

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-answer]");
  if (button && detail < 2) answer(button.dataset.answer);
});
