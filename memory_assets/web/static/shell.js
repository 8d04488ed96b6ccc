// What every page has: the toast, single keys, menus, dialogs and the service worker.

export const $ = (selector, within = document) => within.querySelector(selector);

const TOAST_MILLISECONDS = 6000;
const keys = { "/": () => ($("[type=search]") ? $("[type=search]").focus() : location.assign("/search")) };
let toastTimer;

/** Say what happened, to screen readers too. A failure, or what is `lasting`, stays until the next message. */
export function toast(message, { undo, failed = false, lasting = failed } = {}) {
  $("#toast-text").textContent = message;
  Object.assign($("#toast-undo"), { hidden: !undo, onclick: undo });
  $("#toast").className = `toast shown${failed ? " failed" : ""}${lasting ? " lasting" : ""}`;
  clearTimeout(toastTimer);
  if (!lasting) toastTimer = setTimeout(hideToast, TOAST_MILLISECONDS);
}

function hideToast() {
  $("#toast").className = "toast";
  $("#toast-undo").hidden = true;
}

export const onKeys = (handlers) => Object.assign(keys, handlers);

export const singleKeys = {
  get on() {
    return localStorage.getItem("single-keys") !== "off";
  },
  set on(wanted) {
    localStorage.setItem("single-keys", wanted ? "on" : "off");
  },
};

const openMenus = () => [...document.querySelectorAll(".menu[open]")];

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing || !key) return;
  if (key === "Escape") openMenus().forEach((menu) => (menu.open = false));
  if (key === "Enter" && target.matches("textarea")) {
    event.preventDefault(); // A memory is one line.
    target.form.requestSubmit();
  }
  const handler = keys[key.toLowerCase()];
  if (!handler || !singleKeys.on || target.matches("input:not(.close input), textarea, select:not(.scope)") || $("dialog[open]")) return;
  event.preventDefault();
  // A key that is held down may move, but must not decide on cards that nobody has read.
  if (!event.repeat || "jk".includes(key)) handler();
});

addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) if (!$("summary", menu).contains(target)) menu.open = false;
  if (target.matches("[data-close]")) target.closest("dialog").close();
  if (target.closest("#toast.lasting")) hideToast();
  if (target.matches("[data-copy]")) {
    navigator.clipboard.writeText($("pre", target.parentElement).textContent).then(
      () => toast("Copied."),
      () => toast("The browser did not allow copying. Select the text instead.", { failed: true }),
    );
  }
});

addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]")?.requestSubmit());

const current = $(".top [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 2;
navigator.serviceWorker?.register("/service-worker.js").catch(() => {});
