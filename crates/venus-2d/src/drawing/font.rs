//! The tiny font of `DrawList::text`, for debugging and for the app's messages.

use crate::geometry::Rect;

pub const HEIGHT: f32 = 5.0;

/// Each line has a character, followed by the five rows of its glyph.
const GLYPHS: &str = r#"  .. .. .. .. ..
? ###. ...# .##. .... .#..
A .##. #..# #### #..# #..#
B ###. #..# ###. #..# ###.
C .### #... #... #... .###
D ###. #..# #..# #..# ###.
E #### #... ###. #... ####
F #### #... ###. #... #...
G .### #... #.## #..# .###
H #..# #..# #### #..# #..#
I ### .#. .#. .#. ###
J ..## ...# ...# #..# .##.
K #..# #.#. ##.. #.#. #..#
L #... #... #... #... ####
M #...# ##.## #.#.# #...# #...#
N #..# ##.# #.## #..# #..#
O .##. #..# #..# #..# .##.
P ###. #..# ###. #... #...
Q .##. #..# #..# #.#. .#.#
R ###. #..# ###. #.#. #..#
S .### #... .##. ...# ###.
T ##### ..#.. ..#.. ..#.. ..#..
U #..# #..# #..# #..# .##.
V #...# #...# .#.#. .#.#. ..#..
W #...# #...# #.#.# ##.## #...#
X #...# .#.#. ..#.. .#.#. #...#
Y #...# .#.#. ..#.. ..#.. ..#..
Z #### ...# .##. #... ####
0 ### #.# #.# #.# ###
1 .#. ##. .#. .#. ###
2 ### ..# ### #.. ###
3 ### ..# .## ..# ###
4 #.# #.# ### ..# ..#
5 ### #.. ### ..# ###
6 ### #.. ### #.# ###
7 ### ..# ..# .#. .#.
8 ### #.# ### #.# ###
9 ### #.# ### ..# ###
! # # # . #
" #.# #.# ... ... ...
# .#.#. ##### .#.#. ##### .#.#.
$ .#### #.#.. .###. ..#.# ####.
% #..# ...# .##. #... #..#
& .#.. #.#. .#.. #.## .##.
' # # . . .
( .# #. #. #. .#
) #. .# .# .# #.
* ... #.# .#. #.# ...
+ ... .#. ### .#. ...
, .. .. .. .# #.
- ... ... ### ... ...
. . . . . #
/ ..# ..# .#. #.. #..
: . # . # .
; .. .# .. .# #.
< ..# .#. #.. .#. ..#
= ... ### ... ### ...
> #.. .#. ..# .#. #..
@ .###. #...# #.### #.... .###.
[ ## #. #. #. ##
\ #.. #.. .#. ..# ..#
] ## .# .# .# ##
^ .#. #.# ... ... ...
_ ... ... ... ... ###
` #. .# .. .. ..
{ .## .#. ##. .#. .##
| # # # # #
} ##. .#. .## .#. ##.
~ .... .#.# #.#. .... ...."#;

fn rows(character: char) -> &'static str {
    let find = |character: char| GLYPHS.lines().find_map(|line| line.strip_prefix(character));
    find(character.to_ascii_uppercase()).or_else(|| find('?')).unwrap_or_default()
}

/// Calls `fill` with each horizontal run of pixels, and returns the width of the text.
pub fn lay_out(text: &str, mut fill: impl FnMut(Rect)) -> f32 {
    let mut left = 0;
    for character in text.chars() {
        let mut width = 0;
        for (y, row) in rows(character).split_whitespace().enumerate() {
            let mut x = left;
            for run in row.as_bytes().chunk_by(PartialEq::eq) {
                if run[0] == b'#' {
                    fill(Rect::new(x as f32, y as f32, run.len() as f32, 1.0));
                }
                x += run.len();
            }
            width = row.len();
        }
        left += width + 1;
    }
    left.saturating_sub(1) as f32
}
