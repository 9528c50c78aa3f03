//! What rewritten source calls. `n` is always a slot number.

use crate::map;

/// Defines a probe. In a constant it gives `$otherwise` and touches nothing.
///
/// In an unoptimized build a call to optimized code is about as fast as inlining and compiles faster,
/// so probes are inlined only under `--cfg inline_probes`, which optimized builds get.
macro_rules! probe {
    ($(#[$doc:meta])* fn $name:ident($($arg:ident: $ty:ty),*) -> $out:ty $body:block else $otherwise:block) => {
        $(#[$doc])*
        #[cfg(const_probes)]
        #[cfg_attr(inline_probes, inline(always))]
        #[cfg_attr(not(inline_probes), inline(never))]
        pub const fn $name($($arg: $ty),*) -> $out {
            #[allow(unused_variables)]
            const fn compile_time($($arg: $ty),*) -> $out $otherwise
            #[inline(always)]
            fn run_time($($arg: $ty),*) -> $out $body
            core::intrinsics::const_eval_select(($($arg,)*), compile_time, run_time)
        }

        $(#[$doc])*
        #[cfg(not(const_probes))]
        #[cfg_attr(inline_probes, inline(always))]
        #[cfg_attr(not(inline_probes), inline(never))]
        pub fn $name($($arg: $ty),*) -> $out $body
    };
}

probe! {
    /// Records that the code here ran.
    fn hit(n: u32) -> () { map::visit(n); } else {}
}

probe! {
    /// Counts a step towards the budget: at loop heads and function entries.
    fn step() -> () { map::step() } else {}
}

probe! {
    /// Records that a mutant was reached, and says whether it is switched on.
    fn on(n: u32) -> bool { map::visit(n) } else { false }
}

probe! {
    /// `value`, or its opposite while the switch is on.
    fn flip(n: u32, value: bool) -> bool { value != map::visit(n) } else { value }
}

probe! {
    /// A condition: slot `n` counts its evaluations and slot `n + 1` those that gave true. While
    /// switch `n` is on, one chosen evaluation is inverted.
    fn cond(n: u32, value: bool) -> bool {
        let value = value != map::inverts(n);
        if value {
            map::visit(n + 1);
        }
        value
    } else { value }
}

/// `hit(n)`, then the expression. The block comes from this edition-2021 crate, so the expression's
/// temporaries outlive it in every edition, as they did before the edit.
#[macro_export]
macro_rules! p {
    ($n:expr, $e:expr) => {{
        $crate::hit($n);
        $e
    }};
}
