//! Fonts and text. In the test fonts, A and V are triangles that are kerned, and I and Ж are boxes.

use venus_2d::{Font, Fonts, Text, TextStyle, Texts};

use crate::common::*;

const FNT: &str = include_str!("text/shapes.fnt");
const RED: Color = Color::rgb(255, 0, 0);

fn drawn(style: &TextStyle, text: &str) -> DrawList {
    let mut list = DrawList::new(vec2(200.0, 100.0));
    style.draw(&mut list, Depth::HUD, vec2(100.0, 40.0), text);
    list
}

fn areas(list: &DrawList) -> Vec<Rect> {
    list.quads()
        .iter()
        .map(|quad| Rect { min: quad.corners()[0], max: quad.corners()[2] })
        .collect()
}

/// Returns the red channel of each pixel.
fn painted(list: &DrawList, scale: f32) -> Vec<u8> {
    let mut painter = Painter::new(Assets::new());
    let assets = Assets::new().with("a.png", painter.png(list, scale).unwrap());
    assert_eq!(painter.warnings().count(), 0);
    venus_2d::Pixels::load(&assets, "a.png").unwrap().rgba.iter().map(|pixel| pixel[0]).collect()
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Font> {
    Font::load(&Assets::new().with(name, bytes.as_ref().to_vec()), name)
}

#[test]
fn the_default_font_has_lower_case_and_accents_however_they_are_encoded() {
    let picture = |text| painted(&drawn(&TextStyle::default(), text), 1.0);
    let texts = ["E", "e", "é", "è", "É", "ç", "ł", "ş", "ő", "ß"];
    let pictures = std::collections::BTreeSet::from(texts.map(picture));
    assert_eq!(pictures.len(), texts.len());
    assert_eq!(picture("Cafe\u{301} n\u{303}"), picture("Café ñ"));
    assert_eq!(picture("a\r\nb\u{200b}\rc\u{a0}d"), picture("a\nb\nc d"));
}

#[test]
fn lines_break_between_words_after_dashes_and_within_a_word_that_is_too_long() {
    let style = TextStyle::default();
    let wrapped = style.clone().with_wrap(style.measure("none one").x);
    for (text, lines) in [
        ("none one none   one", "none one\nnone\none"),
        ("one none-none", "one\nnone-\nnone"),
        ("nonenonenone", "nonenon\nenone"),
        ("one\n\n  one", "one\n\n  one"),
    ] {
        assert_eq!(areas(&drawn(&wrapped, text)), areas(&drawn(&style, lines)), "{text}");
        assert_eq!(wrapped.measure(text), style.measure(lines));
    }
    assert_eq!(style.with_wrap(0.0).measure("one").y, 36.0);
}

#[test]
fn wrapping_never_loses_a_letter_or_passes_its_width() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let text: String = (0..12)
            .map(|_| random.choice("aiWT.- ".chars().collect::<Vec<_>>()).unwrap())
            .collect();
        let style = TextStyle::default().with_wrap(random.u8(8..40).into()).with_line_spacing(0.25);
        assert!(style.measure(text.trim_end()).x <= style.wrap.unwrap(), "{text:?}");
        assert_eq!(drawn(&style, &text).quads().len(), text.replace(' ', "").len(), "{text:?}");
    }
}

#[test]
fn alignment_places_each_line_on_whole_pixels() {
    let corners = |align| {
        let list = drawn(&TextStyle::default().with_align(align), "o\noo");
        areas(&list).iter().map(|area| area.min.to_array()).collect::<Vec<_>>()
    };
    assert_eq!(corners(Vec2::ZERO), [[100.0, 40.0], [100.0, 52.0], [105.0, 52.0]]);
    assert_eq!(corners(Vec2::splat(0.5)), [[97.0, 28.0], [95.0, 40.0], [100.0, 40.0]]);
    assert_eq!(corners(Vec2::ONE), [[95.0, 16.0], [90.0, 28.0], [95.0, 28.0]]);
}

#[test]
fn tags_colour_parts_of_a_line_and_anything_else_is_text() {
    let colors = |style: &TextStyle, text| {
        drawn(style, text).quads().iter().map(|quad| quad.color).collect::<Vec<_>>()
    };
    let (mut style, text) =
        (TextStyle::default(), "a[color=#ff0000]b[color=#000000]c[/color]d[/color]e");
    assert_eq!(colors(&style, text), [Color::WHITE, RED, Color::BLACK, RED, Color::WHITE]);
    assert_eq!((style.measure(text), style.count_characters(text)), (style.measure("abcde"), 5));
    assert_eq!(colors(&style, "[b][color=red][/color]").len(), 22);
    assert_eq!(colors(&style.clone().with_markup(false), "[color=#ff0000]").len(), 15);
    (style.color, style.visible_characters) = (Color::WHITE.faded(0.5), Some(2));
    assert_eq!(colors(&style, text), [Color::WHITE.faded(0.5), RED.faded(0.5)]);
}

#[test]
fn an_outline_surrounds_the_letters_and_covers_none() {
    let style = TextStyle::default().with_outline(1.0).with_outline_color(Color::rgb(9, 0, 0));
    let pixels = painted(&drawn(&style, ".."), 1.0);
    assert_eq!([255, 9].map(|red| pixels.iter().filter(|&&pixel| pixel == red).count()), [2, 13]);
}

#[test]
fn a_missing_glyph_is_a_box_and_one_warning() {
    let mut painter = Painter::new(Assets::new());
    for text in ["aЖЖ", "Жb"] {
        let list = drawn(&TextStyle::default(), text);
        assert_eq!(list.quads().len(), 1 + 4 * text.matches('Ж').count());
        painter.png(&list, 1.0).unwrap();
    }
    assert_eq!(
        painter.warnings().collect::<Vec<_>>(),
        ["the font \"default\" has no 'Ж' (U+0416): add a font that has it with `Font::or`"]
    );
}

#[test]
fn a_bmfont_is_placed_and_kerned_alike_from_text_and_xml() {
    let tags = FNT
        .replace(" letter=\"\"\"", "")
        .replace("\"Two Shapes\"", "x")
        .replace("\"shapes page.png\"", "P");
    let tags = tags.lines().map(|line| {
        let words = line.split(' ').map(|word| {
            word.split_once('=').map_or(word.into(), |(key, value)| {
                format!("{key}=\"{}\"", value.trim_matches('"'))
            })
        });
        format!("  <{}/>\r\n", words.collect::<Vec<_>>().join(" ").replace('P', "shapes page.png"))
    });
    let xml =
        format!("\u{feff}<?xml version=\"1.0\"?>\r\n<font>{}</font>", tags.collect::<String>());
    for text in [FNT, &FNT.replace('\n', "\r"), &xml] {
        let style = TextStyle::default().with_font(load("fonts/a.fnt", text).unwrap());
        assert_eq!(
            [style.measure("AV"), style.measure("VA \"")],
            [vec2(10.0, 10.0), vec2(19.0, 10.0)]
        );
        let list = drawn(&style.with_font_size(16.0), "AV");
        assert_eq!(
            areas(&list),
            [Rect::new(102.0, 42.0, 10.0, 14.0), Rect::new(108.0, 42.0, 10.0, 14.0)]
        );
        let picture = list.quads()[1].picture.clone().unwrap();
        assert_eq!(
            (&*picture.image, picture.source),
            ("fonts/shapes page.png", Rect::new(6.0, 0.0, 5.0, 7.0))
        );
    }
}

#[test]
fn a_grid_font_falls_back_on_another() {
    let font = Font::grid("digits.png", vec2(6.0, 12.0), "012\n345").unwrap().or(&Font::default());
    let list = drawn(&TextStyle::default().with_font(font), "4 o");
    let pictures: Vec<_> = list.quads().iter().map(|quad| quad.picture.clone().unwrap()).collect();
    assert_eq!(
        (pictures[0].source, &*pictures[1].image),
        (Rect::new(6.0, 12.0, 6.0, 12.0), "venus:font")
    );
    assert_eq!((areas(&list)[1].min.x, list.warnings().count()), (112.0, 0));
}

#[test]
fn a_wrong_font_file_is_an_error_that_names_the_cause() {
    for (text, words) in [
        (FNT.replace("x=6", "x=six"), &["line 8", "`x` is \"six\""][..]),
        (FNT.replace("packed=0", "packed=1"), &["line 2", "colour channels"]),
        (FNT.replace("page id=0", "page id=1"), &["line 5", "no page 0"]),
        (FNT.lines().take(6).collect::<Vec<_>>().join("\n"), &["only 2 of its 4"]),
        ("BMF\x03".into(), &["binary", "text or XML"]),
        ("wOF2".into(), &["web font"]),
        (String::new(), &["a.fnt", "isn't a TTF"]),
        ("OTTO".into(), &[if cfg!(feature = "ttf") { "damaged" } else { "feature \"ttf\"" }]),
    ] {
        assert_says(load("a.fnt", text), words);
    }
}

#[test]
fn a_text_component_is_in_the_world_or_on_the_screen() {
    let mut engine = Engine::new();
    engine.add_plugin(Texts::new()).unwrap();
    engine.add_plugin(TileMaps::new()).unwrap();
    engine
        .resource_mut::<Fonts>()
        .unwrap()
        .insert("grid", Font::grid("a.png", vec2(4.0, 6.0), "a").unwrap());
    engine.spawn((Transform::at(10.0, 10.0), Camera::default().with_zoom(2.0)));
    let text = Text::new("a").with_font("grid");
    engine.spawn((Transform::at(20.0, 10.0), text.clone()));
    engine.spawn((Transform::at(20.0, 10.0), text.with_on_screen(true)));
    engine.spawn(Text::new("").with_font("gird"));
    let mut list = DrawList::new(vec2(200.0, 100.0));
    engine.draw(&mut list, 0.0).unwrap();
    assert_eq!(areas(&list), [Rect::new(116.0, 44.0, 8.0, 12.0), Rect::new(18.0, 7.0, 4.0, 6.0)]);
    assert_eq!(
        list.warnings().collect::<Vec<_>>(),
        ["there is no font \"gird\": add it to `Fonts`"]
    );
}

#[cfg(feature = "ttf")]
mod vector {
    use super::*;

    const FILES: [&[u8]; 2] =
        [include_bytes!("text/shapes.ttf"), include_bytes!("text/shapes.otf")];

    #[test]
    fn it_is_kerned_and_rasterized_for_the_pixels_of_the_back_end() {
        for file in FILES {
            let style =
                TextStyle::default().with_font(load("a", file).unwrap()).with_font_size(16.0);
            assert_eq!(
                [style.measure("VA"), style.measure("AV")],
                [vec2(20.0, 20.0), vec2(16.0, 20.0)]
            );
            for scale in [1.0, 2.0, 3.0] {
                let mut list = DrawList::new(vec2(40.0, 30.0));
                list.pixel_scale = Vec2::splat(scale);
                style.draw(&mut list, Depth::HUD, vec2(3.3, 2.7), "Ж");
                // The box has no blurred edge, and no block that is larger than a pixel.
                let lit: Vec<_> =
                    painted(&list, scale).into_iter().filter(|&red| red > 0).collect();
                assert_eq!(lit.len() as f32, 64.0 * scale * scale);
                assert!(lit.iter().all(|&red| red > 240));
                assert_eq!(
                    list.quads()[0].picture.as_ref().unwrap().size(),
                    Vec2::splat(8.0 * scale)
                );
            }
            let outlined = style.with_outline(2.0).with_outline_color(RED);
            let sizes: Vec<_> = areas(&drawn(&outlined, "I")).iter().map(Rect::size).collect();
            assert_eq!(sizes, [vec2(8.0, 16.0), vec2(4.0, 12.0)]);
        }
    }

    #[test]
    fn a_pixelated_one_has_no_grey_and_is_enlarged_in_blocks() {
        let assets = Assets::new().with("a", FILES[0]);
        let greys = |font: Font| {
            let pixels = painted(
                &drawn(&TextStyle::default().with_font(font).with_font_size(24.0), "AV"),
                1.0,
            );
            let lit = pixels.iter().filter(|&&red| red == 255).count();
            (pixels.iter().any(|red| (1..255).contains(red)), lit > 0 && lit % 9 == 0)
        };
        assert_eq!(greys(Font::load_pixelated(&assets, "a", 8).unwrap()), (false, true));
        assert!(greys(Font::load(&assets, "a").unwrap()).0);
    }

    #[test]
    fn zooming_makes_a_bounded_number_of_images() {
        let style = TextStyle::default()
            .with_font(load("a", FILES[0]).unwrap())
            .with_align(Vec2::splat(0.5));
        let mut list = DrawList::new(vec2(200.0, 100.0));
        for step in 1..2000u16 {
            style.clone().with_font_size(f32::from(step) * 0.7).draw(
                &mut list,
                Depth::HUD,
                Vec2::ZERO,
                "I",
            );
        }
        assert!((64..120).contains(&list.images().count()), "{}", list.images().count());
    }

    #[test]
    fn a_wide_outline_has_no_hole_and_damaged_rules_are_refused() {
        let style =
            TextStyle::default().with_font(load("a", FILES[0]).unwrap()).with_font_size(8.0);
        let pixels =
            painted(&drawn(&style.with_outline(9.0).with_outline_color(Color::WHITE), "I"), 1.0);
        for row in pixels.chunks(200) {
            assert!(row.chunk_by(|a, b| (*a > 250) == (*b > 250)).count() <= 3);
        }
        assert!(pixels.iter().filter(|&&red| red > 250).count() > 300);

        let mut file = FILES[0].to_vec();
        let record = file.windows(4).position(|tag| tag == b"GPOS").unwrap();
        let table = u32::from_be_bytes(*file[record + 8..].first_chunk().unwrap());
        file[table as usize + 20] ^= 1;
        assert_says(load("a", file), &["GPOS is damaged"]);
    }

    #[test]
    fn a_file_that_is_cut_short_is_an_error_or_draws() {
        let mut errors = 0;
        for file in FILES {
            for length in (4..file.len()).step_by(7) {
                match load("a", &file[..length]) {
                    Ok(font) => drop(drawn(&TextStyle::default().with_font(font), "AV Ж?")),
                    Err(_) => errors += 1,
                }
            }
        }
        assert!(errors > 100);
    }
}
