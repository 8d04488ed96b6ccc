// The cards on the page: which one is current, how each looks, and what is left.

import { restoreChoice } from "./choices.js";
import { fetchElement, inTurn } from "./requests.js";
import { $, toast } from "./shell.js";

const deck = $("#cards");
const tally = { approved: 0, corrected: 0, folded: 0, dismissed: 0, rejected: 0 };
const RECOUNT_MILLISECONDS = 700;
let recountTimer;
let placedAt; // Where the page stood when a card was last brought into view.
let elsewhere = 0; // Candidates beyond this page that bulk decisions have taken.

export const cards = () => [...(deck?.children ?? [])];
export const cardOf = (id) => cards().find((card) => card.dataset.id === id);
export const current = () => $(".card.current");
export const isPending = (card) => card?.dataset.status === "pending";

export function select(card, { focus = true } = {}) {
  current()?.classList.remove("current");
  card?.classList.add("current");
  if (!focus) return;
  (card ?? $("#end"))?.focus({ preventScroll: true });
  // Each card arrives at the same height, so the eye and the thumb can stay where they are.
  (card ?? $("#end"))?.scrollIntoView({ block: "start" });
  placedAt = scrollY;
}

function isReadable(card) {
  const { top, bottom } = $($(".editor", card).hidden ? ".claim" : ".editor", card).getBoundingClientRect();
  return bottom > 16 && top < innerHeight - 24;
}

/** When the page moves, by scrolling, Back or a reload, the mark moves to a card that can be read. */
function follow() {
  if (isPending(current()) && isReadable(current())) return;
  const next = cards().find((card) => isPending(card) && isReadable(card));
  if (next) select(next, { focus: false });
}

addEventListener("pageshow", follow);
addEventListener("scroll", () => scrollY === placedAt || ((placedAt = undefined), follow()), { passive: true });

/** The card that a key may act on: one that is marked and can be read. Otherwise the key only brings one into view. */
export function inView() {
  const card = current();
  if (!isPending(card)) return;
  if (isReadable(card)) return card;
  follow();
  if (card === current()) select(card);
  toast("Nothing was decided: keys act on the marked card, which was out of view.");
}

/** Go to the next or previous pending card. After the last comes the end of the batch. */
export function move(step) {
  const all = step > 0 ? cards() : cards().reverse();
  const position = all.indexOf(current());
  if (step > 0 && position < 0) return;
  const next = all.slice(position + 1).find(isPending);
  if (next || step > 0) select(next);
}

export function show(card, status, text = card.dataset.text, label = status[0].toUpperCase() + status.slice(1)) {
  card.dataset.status = status;
  card.classList.remove("overtaken");
  $(".verdict .badge", card).textContent = label;
  $(".verdict a", card).textContent = text;
  $(".editor", card).hidden = !("needsRewording" in card.dataset);
}

/** Count decisions, or with a negative `count` take them back. Only `onPage` of them have a card here. */
export function record(status, count, onPage = count) {
  if (status in tally) tally[status] += count;
  elsewhere += count - onPage;
  const pending = $("#pending");
  if (pending) pending.textContent = (pending.dataset.count -= count).toLocaleString("en");
  summarise();
  clearTimeout(recountTimer);
  if ($(".filters")) recountTimer = setTimeout(() => inTurn(() => {}).then(recount).catch(() => {}), RECOUNT_MILLISECONDS);
}

/** In a pause, bring the numbers in the filters up to date, and the cards still to come that a new memory bears on. */
async function recount() {
  const fresh = await fetchElement(location.href, "main");
  if (!fresh) return;
  for (const card of document.querySelectorAll(".card.current ~ .card[data-status=pending]")) {
    const now = $(`.card[data-id="${card.dataset.id}"]`, fresh);
    if (!now || ["version", "near"].every((name) => now.dataset[name] === card.dataset[name])) continue;
    card.replaceWith(now);
    restoreChoice(now);
  }
  for (const menu of document.querySelectorAll(".filters select")) {
    const now = [...($(`.filters [name=${menu.name}]`, fresh)?.options ?? [])];
    for (const option of menu.options) {
      option.text = now.find(({ value }) => value === option.value)?.text ?? option.text.replace(/\([\d,]+\)$/, "(0)");
    }
  }
}

export function summarise() {
  if (!deck) return;
  const left = cards().filter(isPending).length;
  const later = Math.max(deck.dataset.later - elsewhere, 0);
  const backlog = Math.max((deck.dataset.backlog ?? 0) - Math.max(elsewhere - deck.dataset.later, 0), 0);
  const done = Object.entries(tally).filter(([, count]) => count > 0);
  $("#end").classList.toggle("done", !left);
  $("#end-title").textContent = left ? "The end of this batch" : "Done for now";
  $("#end-text").textContent = [
    done.length && `${done.map(([status, count]) => `${count.toLocaleString("en")} ${status}`).join(", ")}.`,
    left && `${left} above ${left === 1 ? "is" : "are"} still open.`,
    later && `${later.toLocaleString("en")} more can wait.`,
    backlog && `The backlog holds ${backlog.toLocaleString("en")} that are unlikely to be worth keeping.`.replace(" 1 that are", " 1 that is"),
  ].filter(Boolean).join(" ");

  // Decided cards leave the queue, so the next page starts after the skipped ones only.
  const next = new URL(location);
  next.searchParams.set("offset", Number(deck.dataset.offset) + ("listsDecided" in deck.dataset ? cards().length : left));
  if (!later) for (const [name, value] of [["offered", false], ["offset", 0]]) next.searchParams.set(name, value);
  next.hash = "";
  Object.assign($("#more"), { href: next, hidden: !later && !backlog, text: later ? "Review more" : "Look at the backlog" });
}
