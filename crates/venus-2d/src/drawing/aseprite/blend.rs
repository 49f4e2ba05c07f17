//! Aseprite's blend modes. Most are those of the W3C's "Compositing and Blending".

use aseprite_loader::binary::blend_mode::BlendMode;
use glam::{Vec3, vec3};

/// Returns `front` over `back`. Their alpha is not premultiplied.
pub fn blend(back: [u8; 4], front: [u8; 4], opacity: f32, mode: BlendMode) -> [u8; 4] {
    if front[3] == 0 || opacity == 0.0 {
        return back;
    }
    if opacity == 1.0 && (back[3] == 0 || (front[3] == u8::MAX && mode == BlendMode::Normal)) {
        return front;
    }
    let split = |color: [u8; 4]| {
        let [red, green, blue, alpha] = color.map(|channel| f32::from(channel) / 255.0);
        (vec3(red, green, blue), alpha)
    };
    let ((back, back_alpha), (front, front_alpha)) = (split(back), split(front));
    let front_alpha = front_alpha * opacity;
    // Over a translucent backdrop, Aseprite gives the mode more weight than the W3C does.
    let weight = back_alpha + (1.0 - back_alpha) * back_alpha * front_alpha;
    let front = front.lerp(mix(back, front, mode), weight);
    let alpha = front_alpha + back_alpha * (1.0 - front_alpha);
    let color = back.lerp(front, front_alpha / alpha);
    color.extend(alpha).to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}

fn mix(back: Vec3, front: Vec3, mode: BlendMode) -> Vec3 {
    let each: fn(f32, f32) -> f32 = match mode {
        BlendMode::Normal | BlendMode::Unknown(_) => return front,
        BlendMode::Hue => return with_luminosity(with_saturation(front, back), back),
        BlendMode::Saturation => return with_luminosity(with_saturation(back, front), back),
        BlendMode::Color => return with_luminosity(front, back),
        BlendMode::Luminosity => return with_luminosity(back, front),
        BlendMode::Multiply => |back, front| back * front,
        BlendMode::Screen => screen,
        BlendMode::Overlay => |back, front| hard_light(front, back),
        BlendMode::Darken => f32::min,
        BlendMode::Lighten => f32::max,
        BlendMode::ColorDodge => |back, front| divide(back, 1.0 - front),
        BlendMode::ColorBurn => |back, front| 1.0 - divide(1.0 - back, front),
        BlendMode::HardLight => hard_light,
        BlendMode::SoftLight => soft_light,
        BlendMode::Difference => |back, front| (back - front).abs(),
        BlendMode::Exclusion => |back, front| back + front - 2.0 * back * front,
        BlendMode::Addition => |back, front| (back + front).min(1.0),
        BlendMode::Subtract => |back, front| (back - front).max(0.0),
        BlendMode::Divide => divide,
    };
    Vec3::from_array([0, 1, 2].map(|channel| each(back[channel], front[channel])))
}

fn screen(back: f32, front: f32) -> f32 {
    back + front - back * front
}

fn divide(back: f32, front: f32) -> f32 {
    if back == 0.0 { 0.0 } else { (back / front).min(1.0) }
}

fn hard_light(back: f32, front: f32) -> f32 {
    if front <= 0.5 { 2.0 * back * front } else { screen(back, 2.0 * front - 1.0) }
}

fn soft_light(back: f32, front: f32) -> f32 {
    if front <= 0.5 {
        return back - (1.0 - 2.0 * front) * back * (1.0 - back);
    }
    let lifted =
        if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
    back + (2.0 * front - 1.0) * (lifted - back)
}

/// Returns `color` with the saturation of `other`.
fn with_saturation(color: Vec3, other: Vec3) -> Vec3 {
    let [own, wanted] = [color, other].map(|color| color.max_element() - color.min_element());
    if own > 0.0 { (color - color.min_element()) * wanted / own } else { Vec3::ZERO }
}

/// Returns `color` with the luminosity of `other`. It fades to grey as far as it must to stay in range.
fn with_luminosity(color: Vec3, other: Vec3) -> Vec3 {
    let [own, wanted] = [color, other].map(|color| color.dot(vec3(0.3, 0.59, 0.11)));
    let tint = color - own;
    let room = |space: f32, needed: f32| if needed > space.max(0.0) { space / needed } else { 1.0 };
    wanted + tint * room(wanted, -tint.min_element()).min(room(1.0 - wanted, tint.max_element()))
}
