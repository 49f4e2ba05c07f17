//! Lets the derive use a trait that a type may or may not implement (autoref specialization).
//!
//! `(&Probe(x)).debug()` resolves to the impl on `Probe` if its bound holds. Otherwise method
//! lookup adds a reference and finds the impl on `&Probe`.

use std::fmt::Debug;
use std::marker::PhantomData;

use serde::Serialize;

use super::Component;
use crate::json::digest;

pub struct Probe<'a, T>(pub &'a T);

pub trait WithDebug<'a> {
    fn debug(&self) -> Option<&'a dyn Debug>;
}

impl<'a, T: Debug> WithDebug<'a> for Probe<'a, T> {
    fn debug(&self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

pub trait WithoutDebug<'a> {
    fn debug(&self) -> Option<&'a dyn Debug> {
        None
    }
}

impl<'a, T> WithoutDebug<'a> for &Probe<'a, T> {}

pub trait WithDigest {
    fn digest(&self) -> Option<u64>;
}

impl<T: Serialize> WithDigest for Probe<'_, T> {
    #[inline]
    fn digest(&self) -> Option<u64> {
        digest(self.0)
    }
}

pub trait WithoutDigest {
    fn digest(&self) -> Option<u64> {
        None
    }
}

impl<T> WithoutDigest for &Probe<'_, T> {}

pub struct TypeProbe<T>(pub PhantomData<T>);

pub type MakeDefault = fn() -> Box<dyn Component>;

pub trait WithDefault {
    fn default_maker(&self) -> Option<MakeDefault>;
}

impl<T: Component + Default> WithDefault for TypeProbe<T> {
    fn default_maker(&self) -> Option<MakeDefault> {
        Some(|| Box::new(T::default()))
    }
}

pub trait WithoutDefault {
    fn default_maker(&self) -> Option<MakeDefault> {
        None
    }
}

impl<T> WithoutDefault for &TypeProbe<T> {}
