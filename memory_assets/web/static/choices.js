// What the owner has set on a card but not yet decided: its scope and a new wording. It lasts as long as the tab.

import { $ } from "./shell.js";

const keyOf = (id) => `choice-${id}`;

export const choiceFor = (id) => JSON.parse(sessionStorage.getItem(keyOf(id))) ?? {};
export const dropChoice = (id) => sessionStorage.removeItem(keyOf(id));

export function keepChoice(card) {
  const [scope, text] = [$(".scope", card).value, $("textarea", card).value];
  const choice = { ...(scope !== card.dataset.scope && { scope }), ...(text.trim() !== card.dataset.text && { text }) };
  if (Object.keys(choice).length) sessionStorage.setItem(keyOf(card.dataset.id), JSON.stringify(choice));
  else dropChoice(card.dataset.id);
}

export function restoreChoice(card) {
  const { scope, text } = choiceFor(card.dataset.id);
  const scopes = $(".scope", card);
  if (scope && ![...scopes.options].some(({ value }) => value === scope)) scopes.add(new Option(scope));
  if (scope) scopes.value = scope;
  if (text === undefined || text.trim() === card.dataset.text) return;
  $("textarea", card).value = text;
  $(".editor", card).hidden = false;
  // Even if the card has been decided elsewhere, what was typed here can still be saved.
  card.classList.toggle("overtaken", card.dataset.status !== "pending");
}

for (const type of ["input", "change"]) {
  addEventListener(type, ({ target }) => target.closest(".card") && keepChoice(target.closest(".card")));
}
