//! The page's files, which are built into the program.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!("/", $name), include_str!(concat!("../../web/", $name)))),*]
    };
}

const PUBLIC_FILES: &[(&str, &str)] = files!(
    "actions.js" "api.js" "camera.js" "catalog.js" "controls.js" "dialogs.js" "dom.js"
    "drafts.js" "drag.js" "files.js" "focus.js" "form.js" "game.js" "grid.js" "handles.js"
    "images.js" "inspector.css" "inspector.js" "json.js" "keys.js" "layers.js" "main.js"
    "maps.js" "marks.js" "monitor.js" "painting.js" "panels.css" "prefabs.js" "queue.js"
    "selection.js" "serial.js" "slot.js" "stage.js" "store.js" "style.css" "targets.js"
    "tiles.js" "timeline.js" "toolbar.js" "tools.js" "tree.js"
);

/// Returns whether a path needs no token. A browser sends none for scripts and styles, which are
/// the same for every game.
pub fn is_public(path: &str) -> bool {
    PUBLIC_FILES.iter().any(|(own, _)| *own == path)
}

pub fn routes() -> Router {
    let all = PUBLIC_FILES.iter().copied().chain([("/", include_str!("../../web/index.html"))]);
    let mut routes = Router::new();
    for (path, text) in all {
        let content_type = match path.rsplit_once('.') {
            Some((_, "css")) => "text/css; charset=utf-8",
            Some(_) => "text/javascript; charset=utf-8",
            None => "text/html; charset=utf-8",
        };
        routes = routes.route(path, get(async move || ([(CONTENT_TYPE, content_type)], text)));
    }
    routes
}
