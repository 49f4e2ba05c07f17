// Starts the page's parts, and keeps it in step with the server.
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
// The level lives in the server, and so outlasts the tab; but not the server's end.
addEventListener("beforeunload", (event) => state.unsaved && !outage && event.preventDefault());
setInterval(() => document.hidden || refresh(), 250);
