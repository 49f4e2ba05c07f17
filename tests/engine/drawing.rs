use crate::common::*;

struct Pen(&'static str, Requirements);

impl Drawer for Pen {
    type Canvas = Vec<String>;

    fn name(&self) -> String {
        self.0.into()
    }

    fn requirements(&self) -> Requirements {
        self.1.clone()
    }

    fn begin(&mut self, _: &Entities, _: &Frame, canvas: &mut Vec<String>) -> Result<()> {
        canvas.push(format!("<{}", self.0));
        Ok(())
    }

    fn draw(&mut self, group: &Group, frame: &Frame, canvas: &mut Vec<String>) -> Result<()> {
        ensure!(frame.fraction() == 0.5 && group.layer() != 13, "unlucky");
        canvas.push(format!("{}{}.{}#{}", self.0, group.layer(), group.round(), group.calls()));
        Ok(())
    }

    fn end(&mut self, _: &Entities, _: &Frame, canvas: &mut Vec<String>) -> Result<()> {
        canvas.push(format!("{}>", self.0));
        Ok(())
    }
}

fn frame(engine: &mut Engine) -> Result<String, Error> {
    let mut canvas = Vec::<String>::new();
    engine.draw(&mut canvas, 0.5)?;
    Ok(canvas.join(" "))
}

#[test]
fn a_frame_goes_layer_by_layer_across_drawers_and_ends_come_last() {
    let mut engine = Engine::new();
    engine.add_drawer(Pen("hud", Requirements::none())).unwrap();
    engine.add_drawer(Pen("q", Requirements::group::<A>())).unwrap();
    let first = Options::new().before("q");
    engine.add_drawer_with(Pen("p", Requirements::group::<A>().then::<B>()), first).unwrap();
    engine.spawn_on(1, A(0));
    engine.spawn((A(0), B(0)));
    assert_eq!(
        frame(&mut engine).unwrap(),
        "<hud <p <q p0.0#0 p0.1#1 q0.0#0 p1.0#2 q1.0#1 hud0.0#0 hud> p> q>"
    );
    engine.set_enabled("p", false).unwrap();
    engine.remove_subsystem("hud").unwrap();
    assert_eq!(frame(&mut engine).unwrap(), "<q q0.0#0 q1.0#1 q>");
    assert_eq!(engine.ticks(), 0);
}

#[test]
fn drawing_errors_name_the_drawer() {
    let mut engine = Engine::new();
    engine.add_drawer(Pen("p", Requirements::group::<A>())).unwrap();
    assert_says(engine.add_subsystem(once_a_tick("p", |_, _| Ok(()))), &["already named \"p\""]);
    assert_says(engine.draw(&mut String::new(), 0.0), &["no drawer paints a `String`"]);
    engine.spawn_on(13, A(0));
    assert_says(frame(&mut engine), &["\"p\" failed on layer 13: unlucky"]);
}
