/** Opens the session of a notification that is clicked. It takes no part in any request. */

/**
 * What is used of a service worker's scope, whose own types cannot stand beside the page's.
 * @typedef {{ focus(): Promise<unknown>, postMessage(message: string): void }} Tab
 * @typedef {object} Clients
 * @property {(options: { includeUncontrolled: true }) => Promise<Tab[]>} matchAll
 * @property {(url: string) => Promise<unknown>} openWindow
 * @typedef {Event & { notification: Notification, waitUntil(work: Promise<unknown>): void }} Click
 */

/** @param {string} session */
async function openSession(session) {
  /** @type {Clients} */
  const clients = Reflect.get(self, "clients");
  const [tab] = await clients.matchAll({ includeUncontrolled: true });
  if (!tab) return clients.openWindow(`./#session=${encodeURIComponent(session)}`);
  tab.postMessage(session);
  return tab.focus();
}

addEventListener("notificationclick", (event) => {
  const click = /** @type {Click} */ (event);
  click.notification.close();
  click.waitUntil(openSession(click.notification.data));
});
