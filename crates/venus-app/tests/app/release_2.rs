//! The files in `tests/release_2` were written by the second release. They must open in every later
//! one: never edit them.

use std::fs;
use std::time::{Duration, SystemTime};

use venus_ecs::serde_json::{self, Value, json};

use crate::common::*;

/// Returns a copy of one of the pinned data folders.
fn data(name: &str) -> Result<tempfile::TempDir> {
    let copy = tempfile::tempdir()?;
    for file in fs::read_dir(format!("{}/tests/release_2/{name}", env!("CARGO_MANIFEST_DIR")))? {
        let file = file?;
        fs::copy(file.path(), copy.path().join(file.file_name()))?;
    }
    Ok(copy)
}

#[test]
fn a_slot_is_listed_and_loads_and_so_does_its_previous_save() -> Result<()> {
    let folder = data("played")?;
    let latest = folder.path().join("slot-Hill 1.json");
    run(folder.path(), "--ticks 0 --data @", |game| {
        let [slot] = &game.slots()?[..] else { panic!("there is one slot") };
        assert_eq!((&*slot.name, &*slot.summary, slot.ticks), ("Hill 1", "count\n5", 5));
        assert_eq!(slot.saved_at, SystemTime::UNIX_EPOCH + Duration::from_secs(1_798_703_210));
        game.load("hill 1")?;
        assert_eq!(
            game.engine.serialize()?,
            fs::read_to_string(&latest)?.split_once('\n').unwrap().1
        );

        fs::remove_file(&latest)?;
        game.load("hill 1")?;
        assert_eq!(count(game), 2);
        Ok(())
    })
}

#[test]
fn settings_are_read_whole() -> Result<()> {
    for name in ["played", "smooth"] {
        let folder = data(name)?;
        let stored: Value =
            serde_json::from_slice(&fs::read(folder.path().join("settings.json"))?)?;
        run(folder.path(), "--ticks 1 --data @", |game| {
            game.engine.resource_mut::<WindowSettings>()?.scaling = Scaling::WholePixels;
            game.on_frame(move |Game { engine, .. }| {
                let read = json!({
                    "bindings": engine.resource::<Bindings>()?,
                    "volumes": engine.resource::<Volumes>()?,
                    "window": engine.resource::<WindowSettings>()?,
                });
                for (name, setting) in read.as_object().unwrap() {
                    for (field, value) in stored[name].as_object().into_iter().flatten() {
                        assert_eq!(setting[field], *value, "{name}.{field}");
                    }
                }
                Ok(())
            });
            Ok(())
        })?;
    }
    Ok(())
}

#[cfg(feature = "net")]
#[test]
fn the_players_name_and_a_relays_keys_are_sent_to_it() -> Result<()> {
    let (folder, listener) = (data("played")?, std::net::TcpListener::bind("127.0.0.1:0")?);
    let (url, path) =
        (format!("ws://{}", listener.local_addr()?), folder.path().join("room-keys.txt"));
    fs::write(&path, fs::read_to_string(&path)?.replace("ws://127.0.0.1:36609", &url))?;
    let (tell, heard) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        // The socket must stay open, or the game would end with an error.
        tell.send((socket.read().unwrap().into_data(), socket)).unwrap();
    });
    let hello = std::rc::Rc::new(std::cell::OnceCell::new());
    let received = hello.clone();
    run(folder.path(), &format!("--headless --data @ --relay {url} --room ABCD"), |game| {
        game.set_online(Online::new(2))?;
        assert_eq!(game.player_name(), "Zoë");
        game.on_frame(move |game| {
            if let Ok(message) = heard.try_recv() {
                received.get_or_init(|| message);
                game.quit();
            }
            Ok(())
        });
        Ok(())
    })?;
    let hello: Value = serde_json::from_slice(&hello.get().context("the game sent nothing")?.0)?;
    assert_eq!(
        hello["keys"],
        json!(["e2a32509ff86a613686fb7a50b5c3b1b", "19ea3e2ebde2dd9d27b09b6dbebdcdd0"])
    );
    Ok(())
}
