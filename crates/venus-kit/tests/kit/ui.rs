use crate::common::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Form {
    presses: Vec<&'static str>,
    is_hard: bool,
    volume: f32,
    name: String,
    town: usize,
}

struct Player {
    ui: Ui,
    devices: Devices,
    list: DrawList,
    form: Form,
    menu: fn(&mut Ui, &mut Form),
}

fn everything(ui: &mut Ui, form: &mut Form) {
    ui.heading("Setup");
    ui.toggle("Hard", &mut form.is_hard);
    ui.slider("Volume", &mut form.volume, 0.0..=1.0, 0.1);
    ui.text_field("Name", &mut form.name, 4);
    let picked = ui.list(&["Ash", "Birch", "Cedar", "Elm", "Fir"], &mut form.town, 3);
    let (yes, locked, no) = ui.row(|ui| {
        (ui.button("Yes"), ui.enabled(false, |ui| ui.button("Locked")), ui.button("Nope"))
    });
    let all = [(picked, "town"), (yes, "yes"), (locked, "locked"), (no, "no"), (ui.back(), "back")];
    form.presses.extend(all.into_iter().filter(|it| it.0).map(|it| it.1));
}

impl Player {
    fn new(menu: fn(&mut Ui, &mut Form)) -> Self {
        let mut player = Self {
            ui: Ui::default(),
            devices: Devices::new(),
            list: DrawList::new(VIEW),
            form: Form::default(),
            menu,
        };
        player.frames(1);
        player
    }

    fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.list.clear();
            self.ui.begin("menu", &mut self.devices, &self.list, DT);
            (self.menu)(&mut self.ui, &mut self.form);
            self.ui.end(&mut self.devices, &mut self.list);
        }
    }

    fn keys(&mut self, keys: &[Key]) {
        for &key in keys {
            self.devices.press(key);
            self.devices.release(key);
            self.frames(2);
        }
    }

    fn find(&self, text: &str) -> Vec2 {
        find_text(&self.list, text).unwrap_or_else(|| panic!("{text:?} isn't shown"))
    }

    /// A finger lands without hovering first.
    fn drag(&mut self, from: Vec2, to: Vec2) {
        self.devices.pointer = from;
        self.devices.press(Key::MouseLeft);
        self.frames(1);
        self.devices.pointer = to;
        self.frames(1);
        self.devices.release(Key::MouseLeft);
        self.frames(3);
    }

    fn tap(&mut self, text: &str) {
        self.drag(self.find(text), self.find(text));
    }

    fn click(&mut self, text: &str) {
        self.devices.pointer = self.find(text);
        self.frames(1);
        self.keys(&[Key::MouseLeft]);
    }

    fn type_text(&mut self, text: &str) {
        self.devices.type_text(text);
        self.frames(1);
    }

    fn is_focused(&self, text: &str) -> bool {
        let (at, quads) = (self.find(text), self.list.quads());
        let mut lit = quads.iter().filter(|quad| quad.color == Color::rgb(72, 70, 116));
        lit.any(|quad| Rect { min: quad.corners()[0], max: quad.corners()[2] }.contains(at))
    }
}

fn filled(name: &str) -> Form {
    Form { presses: vec!["town", "no"], is_hard: true, volume: 0.2, name: name.into(), town: 3 }
}

#[test]
fn every_widget_works_by_keyboard() {
    use Key::{Down, Enter, Left, Right, S, Space, Tab};
    let mut player = Player::new(everything);
    assert!(player.is_focused("Hard"));
    player.keys(&[Space, S, Left, Right, Right, Tab, Enter]);
    player.type_text("Zoë[x");
    player.keys(&[S, Space]);
    player.type_text("\u{8}!");
    assert_eq!(player.form.name, "");
    player.keys(&[Enter, Down, Down, Down, Down, Enter, Down, Down, Right, Enter]);
    assert!(player.is_focused("Nope") && !player.is_focused("Hard"));
    assert_eq!(player.form, filled("Zoë!"));
}

#[test]
fn every_widget_works_by_gamepad() {
    use Key::{DPadDown as Down, DPadUp as Up, GamepadSouth as A, LeftStickRight as Right};
    let mut player = Player::new(everything);
    player.keys(&[A, Down, Right, Right, Down, A]);
    // The on-screen keyboard's last key is reached round the edges.
    player.keys(&[A, Right, A, Up, Key::DPadLeft, A]);
    player.keys(&[Down, Down, Down, Down, A, Right, Right, A]);
    assert_eq!(player.form, filled("Qw"));
    player.keys(&[Key::GamepadEast]);
    assert_eq!(player.form.presses.last(), Some(&"back"));
}

#[test]
fn every_widget_works_by_mouse_and_by_touch() {
    for is_mouse in [true, false] {
        let mut player = Player::new(everything);
        let press = if is_mouse { Player::click } else { Player::tap };
        press(&mut player, "Hard");
        press(&mut player, "Volume");
        assert_eq!(player.form.volume, 0.0);
        let right = player.find("Volume") + vec2(100.0, 0.0);
        player.drag(right, right + vec2(200.0, 50.0));
        assert_eq!(player.form.volume, 1.0);
        player.drag(right, right - vec2(36.0, 0.0));
        press(&mut player, "Name");
        if is_mouse {
            player.type_text("Qw");
            // One click both ends the edit and presses a widget.
            press(&mut player, "Hard");
            press(&mut player, "Hard");
            player.devices.pointer = player.find("Ash");
            player.keys(&[Key::WheelDown]);
        } else {
            for key in ["QWER", "wert", "OK"] {
                player.tap(key);
            }
            player.drag(player.find("Cedar"), player.find("Birch"));
        }
        for text in ["Elm", "Locked", "Nope"] {
            press(&mut player, text);
        }
        // A press that slides off its button is taken back.
        player.drag(player.find("Yes"), player.find("Nope"));
        assert_eq!(player.form, filled("Qw"), "mouse: {is_mouse}");
    }
}

#[test]
fn escape_cancels_an_edit_and_is_not_also_back() {
    let mut player = Player::new(everything);
    player.form.name = "too long".into();
    player.keys(&[Key::Down, Key::Down, Key::Enter]);
    player.type_text("\u{8}");
    player.find("too lon");
    player.keys(&[Key::Escape]);
    assert_eq!(
        (&*player.form.name, player.form.presses.len(), player.devices.text()),
        ("too long", 0, None)
    );
    player.ui.close(&mut player.devices);
    assert!(!player.devices.is_captured());
}

#[test]
fn a_held_key_repeats() {
    let mut player = Player::new(everything);
    player.keys(&[Key::Down]);
    player.devices.press(Key::Right);
    player.frames(20);
    assert_eq!(player.form.volume, 0.1);
    player.frames(50);
    assert_eq!(player.form.volume, 0.9);
}

#[test]
fn a_menu_that_is_too_large_scrolls_and_stays_within_the_view() {
    let mut player = Player::new(|ui, _| {
        ui.heading("Top");
        for number in 10..40 {
            ui.button(&format!("{number} {}", "wide ".repeat(30)));
        }
        for text in ["small", "print"] {
            ui.label(text);
        }
    });
    for number in 10..40 {
        assert!(player.is_focused(&number.to_string()));
        let quads = player.list.quads();
        assert!(
            quads.iter().all(|quad| quad.corners()[0].min_element() >= 0.0
                && quad.corners()[2].cmple(VIEW).all())
        );
        player.keys(&[Key::Down]);
    }
    player.keys(&[Key::Down]);
    player.find("print");
    player.keys(&[Key::Down]);
    assert!(player.is_focused("10") && find_text(&player.list, "Top").is_some());
    player.drag(player.find("15"), player.find("11"));
    assert!(find_text(&player.list, "12").is_none());
}

#[test]
fn a_long_label_scrolls_line_by_line_and_a_long_list_fits_the_view() {
    let mut player = Player::new(|ui, _| {
        ui.heading("Credits");
        ui.label(&(10..40).map(|number| format!("Name {number}\n")).collect::<String>());
        ui.button("Back");
        ui.button("More");
    });
    for number in 10..40 {
        let at = player.find(&format!("Name {number}"));
        assert!((10.0..170.0).contains(&at.y), "{number} is at {at}");
        if number > 19 {
            player.keys(&[Key::Down]);
        }
    }
    assert!(find_text(&player.list, "Name 12").is_none());

    let mut player = Player::new(|ui, form| {
        let entries: Vec<_> =
            (100..300).map(|number| format!("{number}{}", ".".repeat(number / 299 * 80))).collect();
        ui.list(&entries, &mut form.town, 50);
    });
    let left = player.find("100").x;
    player.keys(&[Key::RightShoulder; 25]);
    assert!(player.is_focused("299") && player.find("299").cmplt(vec2(left + 1.0, 175.0)).all());
    assert_eq!((player.find("298").x, player.form.town), (left, 0));
}

#[test]
fn random_input_on_changing_menus_never_panics_or_presses_what_is_disabled() {
    let menus: [fn(&mut Ui, &mut Form); 4] = [
        everything,
        |_, _| {},
        |ui, _| ui.label("only text"),
        |ui, form| {
            ui.list(&[""; 0], &mut form.town, 0);
            ui.row(|ui| ui.space(0.0));
            ui.slider("", &mut form.volume, 1.0..=1.0, 0.0);
        },
    ];
    use Key::*;
    let keys =
        [Up, Down, Left, Right, Tab, Enter, Escape, GamepadSouth, MouseLeft, WheelDown, WheelUp];
    let (mut player, mut random) = (Player::new(everything), fastrand::Rng::with_seed(1));
    for _ in 0..4000 {
        match random.u8(..20) {
            0 => player.menu = menus[random.usize(..6) % 4],
            1 => player.list = DrawList::new(VIEW * [0.02, 0.4, 1.0][random.usize(..3)]),
            2..6 => player.devices.pointer = VIEW * vec2(random.f32(), random.f32()),
            _ => player.devices.set_button(
                0,
                keys[random.usize(..keys.len())],
                random.u8(..2).into(),
            ),
        }
        player.frames(1);
        assert!((0.0..=1.0).contains(&player.form.volume));
    }
    assert!(player.form.presses.contains(&"yes") && !player.form.presses.contains(&"locked"));
}

#[test]
fn a_nine_slice_keeps_its_corners_and_covers_its_area() {
    let panel = Panel::nine_slice(Picture::new("a.png", Rect::new(10.0, 0.0, 12.0, 12.0)), 4.0);
    for (size, count, corner) in [(vec2(50.0, 30.0), 9, 4.0), (vec2(4.0, 4.0), 4, 2.0)] {
        let mut list = DrawList::new(VIEW);
        panel.draw(&mut list, Depth::HUD, Rect::around(VIEW / 2.0, size));
        let quads = list.quads();
        let covered: f32 = quads.iter().map(|quad| quad.place.matrix2.determinant()).sum();
        assert_eq!(
            (quads.len(), covered, quads[count - 1].place.x_axis.x),
            (count, size.x * size.y, corner)
        );
        assert_eq!(
            quads[count - 1].picture.as_ref().unwrap().source,
            Rect::new(18.0, 8.0, 4.0, 4.0)
        );
    }
}

#[test]
fn a_panel_comes_from_a_slice_and_scales() {
    let export = r#"{"frames": [{"frame": {"x": 20, "y": 0, "w": 16, "h": 16}, "duration": 100,
        "spriteSourceSize": {"x": 0, "y": 0, "w": 16, "h": 16}, "sourceSize": {"w": 16, "h": 16}}],
        "meta": {"image": "a.png", "slices": [{"name": "box", "keys": [{"frame": 0,
            "bounds": {"x": 2, "y": 2, "w": 10, "h": 10}, "center": {"x": 3, "y": 1, "w": 4, "h": 8}}]}]}}"#;
    let sheet = Sheet::load(&Assets::new().with("a.json", export.as_bytes()), "a.json").unwrap();
    assert!(error_of(Panel::from_slice(&sheet, "bax")).contains(r#"only ["box"]"#));
    let mut list = DrawList::new(VIEW);
    Panel::from_slice(&sheet, "box").unwrap().scaled(2.0).draw(
        &mut list,
        Depth::HUD,
        Rect::new(0.0, 0.0, 50.0, 30.0),
    );
    let middle = list.quads()[4];
    assert_eq!(middle.picture.as_ref().unwrap().source, Rect::new(25.0, 3.0, 4.0, 8.0));
    assert_eq!([middle.corners()[0], middle.corners()[2]], [vec2(6.0, 2.0), vec2(44.0, 28.0)]);
}
