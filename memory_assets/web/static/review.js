// Deciding. A card changes at the key press, and changes back if the server refuses.

import { openBulk } from "./bulk.js";
import { cardOf, cards, current, isPending, move, record, select, show, summarise } from "./deck.js";
import { fetchElement, inTurn, post, undoBatch } from "./requests.js";
import { $, onKeys, singleKeys, toast } from "./shell.js";

const STATUS = { approve: "approved", correct: "corrected", reject: "rejected" };

/** What can be undone, oldest first. A step gets its `batch` once the server has stored it. */
const steps = [];

function decide(card, action, body) {
  const status = STATUS[action];
  const label = body?.scope === "private" ? "Private" : undefined;
  const step = { cards: [card], status, count: 1 };
  show(card, status, body?.text, label);
  begin(step, `${$(".verdict .badge", card).textContent}: ${body?.text ?? card.dataset.text}`);
  select(card, { focus: false });
  move(1);
  inTurn(async () => {
    try {
      const outcome = await post(`/v1/memory/queue/${card.dataset.id}/${action}`, body, card.dataset.version);
      step.batch = outcome.batch_id;
    } catch (error) {
      takeBack(step);
      const changed = error.status === 412 || error.status === 404;
      toast(changed ? "That card had changed meanwhile, so nothing was decided." : `Not saved. ${error.message}`, { failed: true });
      // The current card stays where it is: the next key press is meant for it.
      if (changed) await reload(card);
      else if (body?.text) $(".editor", card).hidden = false;
    }
  });
}

function begin(step, message) {
  steps.push(step);
  record(step.status, step.count, step.cards.length);
  toast(message, { undo: () => undo(step) });
}

function takeBack(step) {
  if (!steps.includes(step)) return;
  steps.splice(steps.indexOf(step), 1);
  for (const card of step.cards) show(card, "pending");
  record(step.status, -step.count, -step.cards.length);
}

function undo(step = steps.at(-1)) {
  if (!steps.includes(step)) return toast("Nothing to undo on this page. The audit trail has earlier decisions.");
  takeBack(step);
  if (step.cards.length) select(step.cards[0]);
  toast("Undone.");
  inTurn(async () => {
    try {
      if (step.batch) await undoBatch(step.batch);
    } catch (error) {
      for (const card of step.cards) show(card, step.status);
      begin(step, "");
      toast(`Not undone. ${error.message}`, { failed: true });
    }
  });
}

/** Undo a card's own step or, if it was decided before this page knew, its latest decision. */
function undoCard(card) {
  const step = steps.findLast((step) => step.cards.includes(card));
  if (step) return undo(step);
  inTurn(async () => {
    await post(`/v1/memory/queue/${card.dataset.id}/undo`, undefined, card.dataset.version).then(
      () => toast("Undone."),
      (error) => toast(error.message, { failed: true }),
    );
    await reload(card);
  });
}

async function reload(card) {
  const fresh = await fetchElement(`/cards/${card.dataset.id}`, ".card");
  const wasCurrent = card === current();
  if (fresh) card.replaceWith(fresh);
  else card.remove();
  if (wasCurrent) select(fresh ?? cards().find(isPending));
  record(null, isPending(card) - isPending(fresh));
}

function approve(card, scope = $(".scope", card).value) {
  if ($(".editor", card).hidden) return decide(card, "approve", { scope });
  $(".scope", card).value = scope;
  edit(card);
}

function edit(card, text = $("textarea", card).value) {
  $(".editor", card).hidden = false;
  const field = $("textarea", card);
  field.value = text;
  field.focus();
  field.setSelectionRange(text.length, text.length);
}

function cancel(card) {
  $("textarea", card).value = card.dataset.text;
  show(card, "pending");
  card.focus({ preventScroll: true });
}

/** Spell out which reading of a name is meant, and leave the wording open to change. */
function chooseReading(card, button) {
  if (!button) return;
  const { name, reading } = button.dataset;
  const text = $("textarea", card).value;
  const spelled = reading.includes(name) ? reading : `${name} (${reading})`;
  edit(card, text.includes(name) ? text.replace(name, () => spelled) : `${text} ${spelled}`);
}

function switchScope(card) {
  const scope = $(".scope", card);
  scope.selectedIndex = (scope.selectedIndex + 1) % scope.length;
  toast(`Scope: ${scope.value}`);
}

const ON_CARD = {
  approve: (card) => approve(card),
  private: (card) => approve(card, "private"),
  reject: (card) => decide(card, "reject"),
  correct: (card) => edit(card),
  reading: chooseReading,
  cancel,
};

const onCurrent = (action) => () => isPending(current()) && action(current());
const reading = (index) => onCurrent((card) => chooseReading(card, card.querySelectorAll("[data-reading]")[index]));

onKeys({
  a: onCurrent(ON_CARD.approve),
  p: onCurrent(ON_CARD.private),
  r: onCurrent(ON_CARD.reject),
  c: onCurrent(ON_CARD.correct),
  w: onCurrent(switchScope),
  j: () => move(1),
  s: () => move(1),
  k: () => move(-1),
  u: () => undo(),
  "?": () => $("#keys").showModal(),
  ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, reading(index)])),
});

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do], [data-bulk]");
  const card = target.closest(".card");
  // The second click of a double click would land on the card that has just moved into place.
  if (!button || detail > 1) return;
  if (button.dataset.bulk) openBulk(button, bulkDecided);
  else if (button.dataset.do === "keys") $("#keys").showModal();
  else if (button.dataset.do === "undo") undoCard(card);
  else if (isPending(card)) ON_CARD[button.dataset.do](card, button);
});

function bulkDecided(action, outcome) {
  const status = STATUS[action];
  const count = outcome.decisions.length;
  const here = outcome.decisions.map((decision) => cardOf(decision.candidate_id)).filter(Boolean);
  for (const card of here) show(card, status);
  begin({ cards: here, status, count, batch: outcome.batch_id }, `${count.toLocaleString("en")} ${status}.`);
  select(cards().find(isPending));
}

addEventListener("submit", (event) => {
  const card = event.target.closest(".card");
  if (!card) return;
  event.preventDefault();
  const [text, scope] = [$("textarea", card).value.trim(), $(".scope", card).value];
  if (text === card.dataset.text) decide(card, "approve", { scope });
  else decide(card, "correct", { text, scope });
});

addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key === "Escape" && !isComposing && target.closest(".editor")) cancel(target.closest(".card"));
});

addEventListener("focusin", ({ target }) => {
  const card = target.closest?.(".card");
  if (isPending(card)) select(card, { focus: false });
});

Object.assign($("#keys-on"), { checked: singleKeys.on, onchange: ({ target }) => (singleKeys.on = target.checked) });
select(cards().find(isPending), { focus: false });
summarise();
