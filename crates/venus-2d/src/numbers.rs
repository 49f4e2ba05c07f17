//! Checks of the numbers that users give. Both fail for NaN and infinity.

pub fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_finite()
}

pub fn is_not_negative(number: f32) -> bool {
    (0.0..=f32::MAX).contains(&number)
}
