use crate::common::*;

const SCRIPT: &str = r##"{
    "toll": [{"speaker": "Guard", "text": "Halt, [color=#ff0000]{name}[/color]!"},
             {"text": "Pay?", "choices": [{"text": "Gladly", "next": "paid"}, {"text": "Never"}]}],
    "paid": [{"text": "Move along."}]
}"##;

fn talking() -> Engine {
    let mut engine = with(Controls::new().action("jump", []));
    engine.add_plugin(Dialogues::new("jump").speed(30.0)).unwrap();
    Dialogues::define(&mut engine, SCRIPT).unwrap();
    engine.emit(StartDialogue::new("toll").with("name", "Ada")).unwrap();
    engine
}

fn tap(engine: &mut Engine, action: &str) {
    hold(engine, &[action], 1);
    hold(engine, &[], 1);
}

fn shows(engine: &mut Engine, text: &str) -> bool {
    find_text(&drawn(engine), text).is_some()
}

#[test]
fn a_line_is_typed_out_and_a_press_finishes_it_before_it_goes_on() {
    let mut engine = talking();
    // This press is the one that opened it.
    hold(&mut engine, &["jump"], 1);
    hold(&mut engine, &[], 13);
    assert!(shows(&mut engine, "GuardHalt, A") && !shows(&mut engine, "Ad"));
    tap(&mut engine, "jump");
    assert!(shows(&mut engine, "Halt, Ada!"));
    tap(&mut engine, "jump");
    assert!(!shows(&mut engine, "Halt") && !shows(&mut engine, "Gladly"));
    run(&mut engine, 8);
    assert!(shows(&mut engine, "Gladly"));
}

#[test]
fn a_choice_is_made_by_actions_or_by_the_pointer() {
    for (by_pointer, choice, last) in
        [(false, 0, "paid"), (false, 1, "toll"), (true, 0, "paid"), (true, 1, "toll")]
    {
        let (mut engine, mut devices) = (talking(), Devices::new());
        let (choices, ends) = (engine.subscribe::<Chose>(), engine.subscribe::<DialogueEnded>());
        for _ in 0..4 {
            run(&mut engine, 30);
            let list = drawn(&mut engine);
            let target = find_text(&list, ["Gladly", "Never"][choice]);
            if by_pointer {
                devices.pointer = target.unwrap_or(VIEW - 1.0);
                devices.press(Key::MouseLeft);
                devices.release(Key::MouseLeft);
                Dialogues::follow_pointer(&mut engine, &mut devices, &list);
            } else {
                if target.is_some() && choice == 1 {
                    tap(&mut engine, "move.up");
                }
                tap(&mut engine, "jump");
            }
        }
        assert_eq!(
            choices.try_iter().map(|it| (it.conversation, it.line, it.choice)).collect::<Vec<_>>(),
            [("toll".into(), 1, choice)]
        );
        assert_eq!(Vec::from_iter(ends.try_iter().map(|end| end.conversation)), [last]);
    }
}

#[test]
fn it_resumes_from_a_save_which_holds_no_text_and_outlives_a_patch() {
    assert_resumes(talking, 70, |engine| {
        let actions = (engine.ticks() % 9 == 8).then_some("jump");
        Input::holding(engine, actions).unwrap().send(engine, 0);
    });
    let save = talking().serialize().unwrap();
    assert!(!save.contains("Halt"));
    let mut patched = with(Controls::new().action("jump", []));
    patched.add_plugin(Dialogues::new("jump")).unwrap();
    patched.deserialize(&save).unwrap();
    let ends = patched.subscribe::<DialogueEnded>();
    run(&mut patched, 1);
    assert_eq!((Dialogue::is_open(&patched), ends.len()), (false, 1));
}

#[test]
fn the_hero_neither_moves_while_talking_nor_jumps_at_the_last_press() {
    let mut engine = talking();
    engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0))).unwrap();
    engine.add_plugin(Controllers::new()).unwrap();
    engine.spawn((Transform::at(0.0, 16.0), Collider::default()));
    let (hero, jumps) = (engine.spawn(Platformer::default()), engine.subscribe::<Jumped>());
    hold(&mut engine, &["move.right"], 9);
    while Dialogue::is_open(&engine) {
        hold(&mut engine, &[], 1);
        hold(&mut engine, &["jump"], 3);
    }
    assert_eq!((position(&engine, hero).x, jumps.len()), (0.0, 0));
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let mut engine = talking();
    for (json, words) in [
        (
            r#"{"paid": [{"text": "a", "next": "tol"}]}"#,
            "line 1 of the conversation \"paid\": there is no conversation \"tol\"",
        ),
        (r#"{"paid": []}"#, "\"paid\" is empty"),
        (r#"{"paid": [{"text": "a", "speeker": "b"}]}"#, "speeker"),
    ] {
        let error = error_of(Dialogues::define(&mut engine, json));
        assert!(error.contains(words), "{error}");
    }
    assert!(
        error_of(engine.emit(StartDialogue::new("pad")).map_err(venus_ecs::anyhow::Error::from))
            .contains(r#"pick from ["paid", "toll"]"#)
    );
    engine.emit(StartDialogue::new("paid")).unwrap();
    run(&mut engine, 30);
    assert!(shows(&mut engine, "Move along."));
}

#[test]
fn a_value_is_shown_as_it_is_and_a_missing_one_is_a_warning() {
    let mut engine = talking();
    let ends = engine.subscribe::<DialogueEnded>();
    engine.emit(StartDialogue::new("toll").with("name", "[/color]{x}").with("x", 1)).unwrap();
    run(&mut engine, 60);
    let mut list = drawn(&mut engine);
    assert!(find_text(&list, "Halt, [/color]{x}!").is_some() && list.warnings().count() == 0);
    engine.emit(StartDialogue::new("toll")).unwrap();
    list = drawn(&mut engine);
    assert!(list.warnings().any(|warning| warning.contains("no value for {name}")));
    assert_eq!(ends.len(), 2);
}
