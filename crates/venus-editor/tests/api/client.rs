use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};
pub use venus_2d::prelude::*;
use venus_editor::Editor;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "loot")]
pub struct Loot {
    pub gold: u64,
    pub weight: f32,
    pub owner: EntityId,
}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "graves")]
pub struct Graves(pub u32);

/// Counts despawns, panics at a chest with 13 gold, and changes level at one with 1234.
struct Reaper;

impl Subsystem for Reaper {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_exit(Requirements::group::<Loot>(), |_, _, _, tick| {
            tick.resource_mut::<Graves>()?.0 += 1;
            Ok(())
        });
        Ok(())
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        if entities.query::<&Loot>().any(|loot| loot.gold == 1234) {
            tick.after_tick(|engine| {
                engine.define_level("vault", r#"{"entities": [{"id": "safe"}]}"#)?;
                Ok(engine.change_level("vault", &SceneOptions::new()).map(drop)?)
            });
        }
        assert!(entities.query::<&Loot>().all(|loot| loot.gold != 13), "on purpose");
        Ok(())
    }
}

pub fn game() -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(Physics::new().gravity(vec2(0.0, 3600.0))).unwrap();
    engine.add_plugin(TileMaps::new()).unwrap();
    engine.add_subsystem(Reaper).unwrap();
    engine.insert_resource(Graves(0));
    let chest =
        Prefab::new().with(Loot::default()).with(Transform::default()).with(Body::dynamic());
    engine.define_prefab("chest", chest).unwrap();
    let size = Vec2::splat(16.0);
    engine
        .define_prefab(
            "floor",
            Prefab::new().with(TileMap::new(size, [Tileset::grid("a.png", size, 2, 2)])),
        )
        .unwrap();
    engine
}

/// With an editor on a thread of its own, which ends when this is dropped.
pub struct Client {
    pub host: String,
    pub token: String,
    /// It holds `levels` and `assets`.
    pub folder: tempfile::TempDir,
    _stop: mpsc::Sender<()>,
}

impl Client {
    pub fn new(attach: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [levels, assets] = ["levels", "assets"].map(|name| folder.path().join(name));
        std::fs::create_dir(&assets).unwrap();
        let ((stop, stopped), (tell, url)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let (mut engine, editor) = (game(), Editor::new(levels).assets(Assets::folder(assets)));
            let goes_on = || stopped.try_recv() == Err(mpsc::TryRecvError::Empty);
            if attach {
                let mut editor = editor.attach(&mut engine).unwrap();
                tell.send(editor.url().to_owned()).unwrap();
                while goes_on() {
                    (0..editor.update(&mut engine, 1))
                        .for_each(|_| engine.step(1.0 / 60.0).unwrap());
                    std::thread::sleep(Duration::from_millis(1));
                }
            } else {
                let mut editor = editor.start(&mut engine).unwrap();
                tell.send(editor.url().to_owned()).unwrap();
                while goes_on() {
                    editor.serve(&mut engine, Duration::from_millis(20)).unwrap();
                }
            }
        });
        let url = url.recv().unwrap();
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { host: host.to_owned(), token: token.to_owned(), folder, _stop: stop }
    }

    pub fn level(&self, name: &str) -> PathBuf {
        self.folder.path().join("levels").join(name)
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.level(name)).unwrap()
    }

    /// The status, and the whole answer.
    pub fn raw(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let answer = String::from_utf8_lossy(&self.bytes(request, headers, body)).into_owned();
        (answer[9..12].parse().unwrap(), answer)
    }

    pub fn bytes(&self, request: &str, headers: &str, body: &str) -> Vec<u8> {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        // The server may answer, and hang up, before all is sent.
        let _ = write!(
            stream,
            "{request} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut answer = Vec::new();
        let _ = stream.read_to_end(&mut answer);
        answer
    }

    pub fn headers(&self) -> String {
        format!("Host: {}\r\nAuthorization: Bearer {}\r\n", self.host, self.token)
    }

    fn call(&self, method: &str, path: &str, body: &str) -> Result<Value, Value> {
        let (status, answer) = self.raw(&format!("{method} /api/{path}"), &self.headers(), body);
        let json = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
        if status == 200 { Ok(json) } else { Err(json) }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, "").unwrap()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.call("POST", path, &body.to_string()).unwrap()
    }

    #[track_caller]
    pub fn refusal(&self, path: &str, body: Value) -> String {
        self.call("POST", path, &body.to_string()).unwrap_err().to_string()
    }

    /// The first entity that it made.
    #[track_caller]
    pub fn edit(&self, command: Value) -> String {
        self.post("edit", json!({"commands": [command]}))["ids"][0]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    pub fn chest(&self, x: f32) -> String {
        self.edit(json!({"op": "spawn", "prefab": "chest", "at": [x, 0]}))
    }

    pub fn set(&self, id: &str, path: &str, json: &str) {
        self.edit(json!({"op": "set", "id": id, "path": path, "json": json}));
    }

    /// The level as it would be saved.
    pub fn saved(&self) -> String {
        self.post("save", json!({"name": "probe.json", "force": ["exists"]}));
        self.text("probe.json")
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
