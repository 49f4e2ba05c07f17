//! The page's files, which are built into the program.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!("/", $name), include_str!(concat!("../../web/", $name)))),*]
    };
}

const CODE: &[(&str, &str)] = files!(
    "style.css" "actions.js" "api.js" "dom.js" "files.js" "form.js" "images.js" "inspector.js" "json.js" "keys.js"
    "layers.js" "list.js" "main.js" "monitor.js" "palette.js" "stage.js" "store.js" "toolbar.js" "tools.js"
);

/// A browser sends no token for these. They are the same for every game.
pub fn is_public(path: &str) -> bool {
    CODE.iter().any(|(own, _)| *own == path)
}

pub fn routes() -> Router {
    let all = CODE.iter().copied().chain([("/", include_str!("../../web/index.html"))]);
    all.fold(Router::new(), |routes, (path, text)| {
        let kind = match path.rsplit_once('.') {
            Some((_, "css")) => "text/css; charset=utf-8",
            Some(_) => "text/javascript; charset=utf-8",
            None => "text/html; charset=utf-8",
        };
        routes.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    })
}
