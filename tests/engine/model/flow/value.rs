//! The component types of the test, as plain data.

use venus_ecs::StateScoped;

use crate::common::*;
use crate::flow_types::*;

pub type Scope = StateScoped<Mode>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Hearts,
    Mark,
    Knight,
    Armor,
    Strap,
    Aims,
    OwnedBy,
    Scope,
}

pub const NUMBERS: [Kind; 5] = [Kind::Hearts, Kind::Mark, Kind::Knight, Kind::Armor, Kind::Strap];
pub const RELATIONS: [Kind; 2] = [Kind::Aims, Kind::OwnedBy];
pub const TRACKED: [Kind; 3] = [Kind::Hearts, Kind::Mark, Kind::Aims];

pub fn kinds() -> impl Iterator<Item = Kind> {
    NUMBERS.into_iter().chain(RELATIONS).chain([Kind::Scope])
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Data {
    Number(i32),
    /// `EntityId::NONE` stands for every dangling id.
    Target(EntityId),
    Mode(Mode),
}

pub type Value = (Kind, Data);

/// Converts between a component and its data.
pub trait Plain: Component + Clone {
    fn new(data: Data) -> Self;
    fn data(&self) -> Data;
}

macro_rules! plain {
    ($($Type:ident $Variant:ident),*) => {$(
        impl Plain for $Type {
            fn new(data: Data) -> Self {
                let Data::$Variant(inner) = data else { panic!("{data:?} is of another kind") };
                Self(inner)
            }

            fn data(&self) -> Data {
                Data::$Variant(self.0)
            }
        }
    )*};
}
plain!(Hearts Number, Mark Number, Knight Number, Armor Number, Strap Number);
plain!(Aims Target, OwnedBy Target, Scope Mode);

/// Evaluates `$body` with `$T` as the component type of a kind.
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T => $body, Hearts Mark Knight Armor Strap Aims OwnedBy Scope)
    };
    ($kind:expr, $T:ident => $body:expr, $($Type:ident)*) => {
        match $kind {
            $(Kind::$Type => {
                type $T = $Type;
                $body
            })*
        }
    };
}
pub(crate) use with_type;
