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

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "guard", formerly = "sentry", requires(Transform))]
#[serde(default)]
pub struct Guard {
    pub speed: f32,
    pub sight: f32,
    pub motto: String,
    pub watches: Option<EntityId>,
    pub route: Vec<[i32; 2]>,
}

pub const PREFABS: &str = r#"{"prefabs": {
  // The usual kind.
  "watchman": {"components": {"2d:transform": {}, "guard": {"speed": 26, "sight": 100}}},
  "captain": {"extends": "watchman", "components": {"guard.speed": 40 /* brisk */}}
}}
"#;

/// Counts despawns, panics at a chest with 13 gold, fails at one with 14, and changes level at one with 1234.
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
        ensure!(entities.query::<&Loot>().all(|loot| loot.gold != 14), "fourteen is too much");
        Ok(())
    }
}

pub fn game() -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(Physics::new().gravity(vec2(0.0, 3600.0))).unwrap();
    engine.add_plugin(TileMaps::new()).unwrap();
    engine.add_subsystem(Reaper).unwrap();
    engine.insert_resource(Graves(0));
    engine.define_prefabs(PREFABS).unwrap();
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
        Self::in_folder(attach, tempfile::tempdir().unwrap())
    }

    /// Ends the editor without a word, as Ctrl+C would, and starts another.
    pub fn restarted(self) -> Self {
        Self::in_folder(false, self.folder)
    }

    fn in_folder(attach: bool, folder: tempfile::TempDir) -> Self {
        let [levels, assets, prefabs] =
            ["levels", "assets", "prefabs.json"].map(|name| folder.path().join(name));
        std::fs::create_dir_all(&assets).unwrap();
        std::fs::write(&prefabs, PREFABS).unwrap();
        let ((stop, stopped), (tell, url)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let (mut engine, editor) = (game(), Editor::new(levels).assets(Assets::folder(assets)));
            let editor = editor.prefab_file(prefabs).on_play(move |engine| {
                if attach {
                    engine.spawn(Entity::new().named("hero"));
                }
                Ok(())
            });
            let goes_on = || stopped.try_recv() == Err(mpsc::TryRecvError::Empty);
            if attach {
                let mut editor = editor.attach(&mut engine).unwrap();
                tell.send(editor.url().to_owned()).unwrap();
                while goes_on() {
                    for _ in 0..editor.update(&mut engine, 1) {
                        if let Err(error) = engine.step(1.0 / 60.0) {
                            editor.report_failure(error);
                        }
                    }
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

    pub fn json(&self, id: &str, component: &str) -> Value {
        let entity = self.get(&format!("entity?id={id}"));
        let value = entity["components"]
            .as_array()
            .unwrap()
            .iter()
            .find(|value| value["name"] == component);
        value.map_or(Value::Null, |value| {
            serde_json::from_str(value["json"].as_str().unwrap()).unwrap()
        })
    }

    #[track_caller]
    pub fn open(&self, text: &str) {
        std::fs::write(self.level("a.json"), text).unwrap();
        self.post("open", json!({"name": "a.json", "force": ["unsaved"]}));
    }

    /// Saves the level that `open` has opened, and returns its text.
    #[track_caller]
    pub fn save(&self) -> String {
        self.post("save", json!({}));
        self.text("a.json")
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

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting");
        std::thread::sleep(Duration::from_millis(2));
    }
}
