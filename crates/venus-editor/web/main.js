// The page's entry point. It starts the panels, and polls the server for changes.
//
// The server holds the level. `store.js` mirrors its state and notifies the panels, which redraw
// themselves. A panel never changes that state directly: it sends an edit, and waits for the
// refresh.
import "./inspector.js";
import "./keys.js";
import "./layers.js";
import "./monitor.js";
import { toast } from "./dom.js";
import { outage, refresh, state } from "./store.js";

addEventListener("error", (event) => toast(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (!outage) toast(event.reason);
});
// Unsaved work survives a closed tab, but is lost when the server stops.
addEventListener("beforeunload", (event) => state.unsaved && !outage && event.preventDefault());
setInterval(() => {
  if (!document.hidden) refresh();
}, 250);
