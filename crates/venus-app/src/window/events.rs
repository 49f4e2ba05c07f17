//! Passes the window's events on to the devices.

use venus_2d::prelude::*;
use winit::dpi::PhysicalPosition;
use winit::event::{Ime, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key as LogicalKey, NamedKey};

use super::shell::Shell;
use crate::input::{mouse_key, on_key};

impl Shell {
    pub fn on_event(&mut self, event: WindowEvent) -> Result<()> {
        if is_gesture(&event) {
            self.audio.start(&self.runner);
        }
        let devices = &mut self.runner.game.devices;
        match event {
            WindowEvent::CloseRequested => self.runner.game.quit(),
            // A key that is down when the window gains the focus was pressed for another window.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.touch.is_shown = false;
                on_key(devices, &event);
            }
            WindowEvent::Ime(Ime::Commit(text)) => devices.type_text(&text),
            WindowEvent::MouseInput { button, state, .. } => {
                if let Some(key) = mouse_key(button) {
                    devices.set_button(0, key, state.is_pressed().into());
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.wheel.scroll(devices, delta),
            WindowEvent::CursorMoved { position, .. } => self.cursor = self.in_view(position)?,
            WindowEvent::Touch(touch) => self.on_touch(touch)?,
            WindowEvent::Focused(false) => {
                devices.release_all();
                self.runner.game.has_lost_focus = true;
                self.store()?;
            }
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = is_occluded;
                self.check_visibility()?;
            }
            WindowEvent::Resized(_) => {
                self.follow_fullscreen()?;
                self.check_visibility()?;
            }
            _ => {}
        }
        Ok(())
    }

    fn on_touch(&mut self, Touch { id, phase, location, .. }: Touch) -> Result<()> {
        let (at, devices) = (self.in_view(location)?, &mut self.runner.game.devices);
        match phase {
            TouchPhase::Started | TouchPhase::Moved => {
                if self.touch.touch(devices, id, at) {
                    self.cursor = at;
                }
            }
            TouchPhase::Ended | TouchPhase::Cancelled => self.touch.lift(devices, id),
        }
        Ok(())
    }

    fn in_view(&self, position: PhysicalPosition<f64>) -> Result<Vec2> {
        Ok(self.layout()?.to_view(<[f32; 2]>::from(position).into()))
    }
}

/// Returns whether a browser lets sound start after this event.
fn is_gesture(event: &WindowEvent) -> bool {
    use NamedKey::{Alt, Control, Escape, Meta, Shift, Super};
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
            let is_reserved = matches!(
                event.logical_key,
                LogicalKey::Named(Escape | Shift | Control | Alt | Meta | Super)
            );
            event.state.is_pressed() && !is_reserved
        }
        WindowEvent::MouseInput { state, .. } => state.is_pressed(),
        WindowEvent::Touch(touch) => touch.phase == TouchPhase::Ended,
        _ => false,
    }
}
