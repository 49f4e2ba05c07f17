//! Borrows several elements of one slice at once, each either shared or exclusive.

use std::any::type_name;
use std::mem;

use crate::component::Component;
use crate::error::short_type_name;

/// The elements `start..end`, none of which has been borrowed yet.
struct Segment<'a, S> {
    start: usize,
    end: usize,
    /// This is shorter than the range if the slice ends before `end`.
    elements: &'a mut [S],
    /// The element before `start`, if it has a shared borrow.
    shared: Option<Option<&'a S>>,
}

impl<S> Default for Segment<'_, S> {
    fn default() -> Self {
        Self { start: 0, end: 0, elements: &mut [], shared: None }
    }
}

/// Borrows elements by component id. Each borrow splits one segment of the slice in two.
pub struct SplitBorrow<'a, 'p, S> {
    segments: &'p mut [Segment<'a, S>],
    last: usize,
}

/// Calls `borrow` with a `SplitBorrow` that has capacity for `borrows` borrows.
#[inline(always)]
pub fn split_borrow<'a, S, R>(
    elements: &'a mut [S],
    borrows: usize,
    borrow: impl FnOnce(&mut SplitBorrow<'a, '_, S>) -> R,
) -> R {
    let (mut small, mut medium, mut large);
    let segments: &mut [Segment<'a, S>] = if borrows < 5 {
        small = <[Segment<'a, S>; 5]>::default();
        &mut small
    } else if borrows < 16 {
        medium = <[Segment<'a, S>; 16]>::default();
        &mut medium
    } else {
        large = (0..=borrows).map(|_| Segment::default()).collect::<Vec<_>>();
        &mut large
    };
    segments[0] = Segment { start: 0, end: usize::MAX, elements, shared: None };
    borrow(&mut SplitBorrow { segments, last: 0 })
}

impl<'a, S> SplitBorrow<'a, '_, S> {
    #[inline]
    pub fn exclusive<T: Component>(&mut self) -> Option<&'a mut S> {
        self.split_off(T::__id().index()).unwrap_or_else(|| panic_on_conflict(type_name::<T>()))
    }

    #[inline]
    pub fn shared<T: Component>(&mut self) -> Option<&'a S> {
        let index = T::__id().index();
        if let Some(element) = self.split_off(index) {
            let element = element.map(|element| &*element);
            self.segments[self.last].shared = Some(element);
            return element;
        }
        let after = self.segments.iter().find(|segment| segment.start == index + 1);
        after
            .and_then(|segment| segment.shared)
            .unwrap_or_else(|| panic_on_conflict(type_name::<T>()))
    }

    /// Splits off the element at `index`. Returns `None` if it is already borrowed, and
    /// `Some(None)` if it lies past the end of the slice.
    #[inline]
    fn split_off(&mut self, index: usize) -> Option<Option<&'a mut S>> {
        let mut segments = self.segments[..=self.last].iter_mut();
        let segment = segments.find(|segment| (segment.start..segment.end).contains(&index))?;
        let elements = mem::take(&mut segment.elements);
        let (before, rest) = elements.split_at_mut(elements.len().min(index - segment.start));
        let (element, after) = match rest {
            [element, after @ ..] => (Some(element), after),
            [] => (None, rest),
        };
        segment.elements = before;
        let end = mem::replace(&mut segment.end, index);
        self.last += 1;
        self.segments[self.last] = Segment { start: index + 1, end, elements: after, shared: None };
        Some(element)
    }
}

#[cold]
fn panic_on_conflict(name: &str) -> ! {
    let name = short_type_name(name);
    panic!("the query names `{name}` twice, once mutably: keep only `&mut {name}`")
}
