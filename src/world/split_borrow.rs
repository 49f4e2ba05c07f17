//! Lends several elements of one slice at once, each shared or exclusive.

use std::any::type_name;
use std::mem;

use crate::component::Component;
use crate::error::short_type_name;

/// The elements `start..end` that are still to be had.
struct Piece<'a, S> {
    start: usize,
    end: usize,
    /// Shorter than the range where the slice ends early.
    elements: &'a mut [S],
    /// The element before `start`, if it was lent shared.
    shared: Option<Option<&'a S>>,
}

impl<S> Default for Piece<'_, S> {
    fn default() -> Self {
        Self { start: 0, end: 0, elements: &mut [], shared: None }
    }
}

/// Elements are found by component id. Each loan cuts one piece in two.
pub struct SplitBorrow<'a, 'p, S> {
    pieces: &'p mut [Piece<'a, S>],
    last: usize,
}

/// Runs `borrow` with a lender that has room for `borrows`.
#[inline(always)]
pub fn split_borrow<'a, S, R>(
    elements: &'a mut [S],
    borrows: usize,
    borrow: impl FnOnce(&mut SplitBorrow<'a, '_, S>) -> R,
) -> R {
    let (mut few, mut several, mut many);
    let pieces: &mut [Piece<'a, S>] = if borrows < 5 {
        few = <[Piece<'a, S>; 5]>::default();
        &mut few
    } else if borrows < 16 {
        several = <[Piece<'a, S>; 16]>::default();
        &mut several
    } else {
        many = (0..=borrows).map(|_| Piece::default()).collect::<Vec<_>>();
        &mut many
    };
    pieces[0] = Piece { start: 0, end: usize::MAX, elements, shared: None };
    borrow(&mut SplitBorrow { pieces, last: 0 })
}

impl<'a, S> SplitBorrow<'a, '_, S> {
    #[inline]
    pub fn exclusive<T: Component>(&mut self) -> Option<&'a mut S> {
        self.cut(T::__id().index()).unwrap_or_else(|| named_twice(type_name::<T>()))
    }

    #[inline]
    pub fn shared<T: Component>(&mut self) -> Option<&'a S> {
        let index = T::__id().index();
        if let Some(element) = self.cut(index) {
            let element = element.map(|element| &*element);
            self.pieces[self.last].shared = Some(element);
            return element;
        }
        let after = self.pieces.iter().find(|piece| piece.start == index + 1);
        after.and_then(|piece| piece.shared).unwrap_or_else(|| named_twice(type_name::<T>()))
    }

    /// The outer `None` means that `index` is already lent.
    #[inline]
    fn cut(&mut self, index: usize) -> Option<Option<&'a mut S>> {
        let mut pieces = self.pieces[..=self.last].iter_mut();
        let piece = pieces.find(|piece| (piece.start..piece.end).contains(&index))?;
        let elements = mem::take(&mut piece.elements);
        let (before, rest) = elements.split_at_mut(elements.len().min(index - piece.start));
        let (element, after) = match rest {
            [element, after @ ..] => (Some(element), after),
            [] => (None, rest),
        };
        piece.elements = before;
        let end = mem::replace(&mut piece.end, index);
        self.last += 1;
        self.pieces[self.last] = Piece { start: index + 1, end, elements: after, shared: None };
        Some(element)
    }
}

#[cold]
fn named_twice(name: &str) -> ! {
    let name = short_type_name(name);
    panic!("the query names `{name}` twice, once mutably: keep only `&mut {name}`")
}
