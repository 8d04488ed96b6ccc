// Keeps these two files, to say that the server is out of reach. It never stores anything else.
const CACHE = "offline-v1";
const OFFLINE = "/static/offline.html";
const KEPT = [OFFLINE, "/static/base.css"];

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(KEPT)).then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  const fallback = request.mode === "navigate" ? OFFLINE : KEPT.find((kept) => kept === path);
  if (fallback) event.respondWith(fetch(request).catch(() => caches.match(fallback)));
});
