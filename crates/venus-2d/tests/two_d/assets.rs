use std::fs;

use crate::common::*;

#[test]
fn a_watch_reports_each_change_of_a_file_that_was_asked_for_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    write("a.txt", "1");
    let assets = Assets::new().or(Assets::folder(folder.path())).confined();
    let (first, second) = (assets.watched(), assets.watched());
    assert_eq!(first.clone().text("a.txt").unwrap(), "1");
    assert!(second.read("b.txt").is_err());
    let changes = || [&assets, &first, &second].map(Assets::has_changed);
    assert_eq!(changes(), [false; 3]);
    write("a.txt", "22");
    // Reading the file again mustn't hide the change from whatever else was made from it.
    assert_eq!(first.text("a.txt").unwrap(), "22");
    assert_eq!([changes(), changes()], [[false, true, false], [false; 3]]);
    write("b.txt", "");
    assert_eq!(changes(), [false, false, true]);
}

#[test]
fn a_fallback_is_confined_too_and_a_wrong_case_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(folder.path().join("outer.txt"), "").unwrap();
    let assets = Assets::new().or(Assets::folder(folder.path().join("inner")));
    assert!(assets.read("../outer.txt").is_ok());
    assert!(assets.clone().confined().read("../outer.txt").is_err());
    assert_says(
        Assets::new().or(Assets::new().with("Hero.png", vec![])).read("hero.png"),
        &["write it as \"Hero.png\""],
    );
}
