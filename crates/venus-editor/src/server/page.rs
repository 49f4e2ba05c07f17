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
    "style.css" "actions.js" "api.js" "dom.js" "files.js" "form.js" "images.js" "inspector.js" "json.js" "keys.js"
    "grid.js" "layers.js" "list.js" "main.js" "monitor.js" "palette.js" "stage.js" "store.js" "toolbar.js" "tools.js"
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
