// The cards on the page: which one is current, how each looks, and what is left.

import { $ } from "./shell.js";

const deck = $("#cards");
const tally = { approved: 0, corrected: 0, rejected: 0 };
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
}

export function summarise() {
  if (!deck) return;
  const left = cards().filter(isPending).length;
  const later = Math.max(deck.dataset.later - elsewhere, 0);
  const done = Object.entries(tally).filter(([, count]) => count > 0);
  $("#end").classList.toggle("done", !left);
  $("#end-title").textContent = left ? "The end of this batch" : "Done for now";
  $("#end-text").textContent = [
    done.length && `${done.map(([status, count]) => `${count.toLocaleString("en")} ${status}`).join(", ")}.`,
    left && `${left} above ${left === 1 ? "is" : "are"} still open.`,
    later && `${later.toLocaleString("en")} more can wait in the backlog.`,
  ].filter(Boolean).join(" ");

  // Decided cards leave the queue, so the next page starts after the skipped ones only.
  const next = new URL(location);
  next.searchParams.set("offset", Number(deck.dataset.offset) + ("listsDecided" in deck.dataset ? cards().length : left));
  next.hash = "";
  Object.assign($("#more"), { href: next, hidden: !later });
}
