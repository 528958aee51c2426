// Answers from the files that the page has kept, so that the guide opens without asking the host.

const { scope } = self.registration;
const cacheName = `tagtrail-guide ${scope}`;

self.addEventListener("install", (event) => {
  self.skipWaiting();
  if (!event.addRoutes) return;
  // Chrome can then give a new tab the kept page without first waking this worker.
  const pathname = new URL(scope).pathname.replace(/[^\w/%]/g, "\\$&");
  const condition = { urlPattern: { pathname, search: "" }, requestMode: "navigate" };
  event.waitUntil(event.addRoutes({ condition, source: { cacheName } }).catch(() => {}));
});
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0].slice(scope.length);
  const isPage = request.mode === "navigate" && ["", "index.html"].includes(path);
  // Sound is left to the browser, which asks for it in ranges. So is anything else on the same host.
  if (!request.url.startsWith(scope) || !(isPage || /^(data\/.+|media\/.+\.webp)$/.test(path))) return;
  const kept = caches.match(isPage ? scope : request.url, { cacheName }).catch(() => null);
  event.respondWith(kept.then((response) => response ?? fetch(request)));
});
