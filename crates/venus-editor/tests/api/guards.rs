use std::fs;

use crate::client::*;

#[test]
fn only_the_token_with_the_right_host_and_origin_gets_in() {
    let editor = Client::new(false);
    let (host, good) = (format!("Host: {}\r\n", editor.host), editor.headers());
    assert!(editor.host.starts_with("127.0.0.1:") && editor.token != Client::new(false).token);
    let (page, spawn) =
        (format!("GET /?token={}", editor.token), r#"{"commands": [{"op": "spawn"}]}"#);
    for (request, headers, status) in [
        ("GET /", host.clone(), 401),
        ("GET /?token=", host.clone(), 401),
        (&page, host.clone(), 200),
        (&page, host.replace("127.0.0.1", "localhost"), 200),
        (&page, host.replace("127.0.0.1", "rebound.example"), 403),
        ("GET /main.js", host.clone(), 200),
        ("GET /api/state", host.clone(), 401),
        ("POST /api/edit", format!("{host}Authorization: Bearer {}\r\n", "0".repeat(32)), 401),
        ("POST /api/edit", good.replace("127.0.0.1", "localhost.example"), 403),
        ("POST /api/edit", format!("{good}Origin: http://other.example\r\n"), 403),
        ("POST /api/edit", format!("{good}Origin: null\r\n"), 403),
        ("GET /api/edit", good.clone(), 405),
        ("GET /../Cargo.toml", good.clone(), 404),
    ] {
        let (found, answer) = editor.raw(request, &headers, spawn);
        assert_eq!(found, status, "{request} {headers}");
        assert_has(&answer, &["content-security-policy: default-src 'none'", "nosniff"]);
    }
    assert_eq!(
        editor.raw("POST /api/edit", &good, &format!("{spawn}{}", " ".repeat(4 << 20))).0,
        413
    );
    assert_eq!(editor.get("state")["entities"], 0);
    assert_eq!(
        editor.raw("POST /api/edit", &format!("{good}Origin: http://{}\r\n", editor.host), spawn).0,
        200
    );
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_two_folders_is_read_or_written() {
    use std::os::unix::fs::symlink;
    let editor = Client::new(false);
    let (root, level) = (editor.folder.path(), r#"{"entities": []}"#);
    fs::write(root.join("secret.json"), level).unwrap();
    for path in ["secret.png", "assets/own.png"] {
        fs::write(root.join(path), b"\x89PNG").unwrap();
    }
    fs::write(root.join("assets/notes.txt"), "no image").unwrap();
    for (target, link) in [
        ("secret.json", "levels/link.json"),
        ("new.json", "levels/dangling.json"),
        ("", "levels/up"),
        ("secret.png", "assets/link.png"),
        ("", "assets/up"),
    ] {
        symlink(root.join(target), root.join(link)).unwrap();
    }
    let absolute = root.join("secret.json").display().to_string();
    for name in [
        "../secret.json",
        "..\\secret.json",
        &absolute,
        "link.json",
        "dangling.json",
        "up/secret.json",
        "run.sh",
        "",
    ] {
        for route in ["open", "save"] {
            let refusal = editor
                .refusal(route, json!({"name": name, "force": ["exists", "changed", "unsaved"]}));
            assert!(
                refusal.contains("not a valid level name") || refusal.contains("is a link"),
                "{refusal}"
            );
        }
    }
    assert_eq!(
        (
            fs::read_to_string(root.join("secret.json")).unwrap().as_str(),
            root.join("new.json").exists()
        ),
        (level, false)
    );
    assert_eq!(editor.get("levels")["levels"], json!([]));

    let image =
        |path: &str| editor.raw(&format!("GET /api/image?path={path}"), &editor.headers(), "").0;
    assert_eq!(image("own.png"), 200);
    for path in [
        "../secret.png",
        "%2e%2e%2fsecret.png",
        "..%5csecret.png",
        &absolute.replace("json", "png"),
        "link.png",
        "up/secret.png",
        "notes.txt",
    ] {
        assert_eq!(image(path), 404, "{path}");
    }
}

#[test]
fn a_wrong_method_gets_an_error_in_json() {
    let editor = Client::new(false);
    for request in ["GET /api/edit", "POST /api/state", "DELETE /api/view"] {
        let (status, answer) = editor.raw(request, &editor.headers(), "");
        assert_eq!(status, 405);
        assert_has(&answer, &["allow: ", r#""error":"this route doesn't take"#]);
    }
}
