// The page's entry point. It starts the panels, and polls the server for changes.
//
// The server holds the level. `store.js` mirrors its state and notifies the panels, which redraw
// themselves. A panel never changes that state directly: it puts a job in `queue.js`.
import "./inspector.js";
import "./keys.js";
import "./layers.js";
import "./monitor.js";
import "./tiles.js";
import "./toolbar.js";
import "./tree.js";
import { isTyping } from "./drafts.js";
import { offerRecovery } from "./files.js";
import { isBusy } from "./queue.js";
import { outage, refresh, report, state } from "./store.js";

addEventListener("error", (event) => report(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => report(event.reason));
addEventListener(
  "beforeunload",
  (event) => (state.unsaved || isBusy() || isTyping()) && !outage && event.preventDefault(),
);

// A poll waits for the one before it, so that a job's refresh never finds a line of them.
async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, 250);
}
document.body.ariaBusy = String(isBusy());
poll();
offerRecovery();
