//! One type for an iterator and its mutants, whose own types differ.

use core::iter::FusedIterator;

/// What a `for` loop runs over: a mutant on the left, or on the right the next choice.
pub enum Either<L, R> {
    Left(L),
    Right(R),
}

#[inline(always)]
pub fn left<L: IntoIterator, R>(items: L) -> Either<L::IntoIter, R> {
    Either::Left(items.into_iter())
}

#[inline(always)]
pub fn right<L, R: IntoIterator>(items: R) -> Either<L, R::IntoIter> {
    Either::Right(items.into_iter())
}

impl<L: Iterator<Item = R::Item>, R: Iterator> Iterator for Either<L, R> {
    type Item = R::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<R::Item> {
        match self {
            Either::Left(items) => items.next(),
            Either::Right(items) => items.next(),
        }
    }
}

/// What a function returns as `impl Iterator`: its own iterator, or one of at most one item. That
/// item is made on demand, so that this is `Send` whenever the original is.
pub enum Items<I: Iterator> {
    Original(I),
    Few(Option<fn() -> Option<I::Item>>),
}

impl<I: Iterator> Iterator for Items<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        match self {
            Items::Original(items) => items.next(),
            Items::Few(make) => make.take()?(),
        }
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<I::Item> {
        match self {
            Items::Original(items) => items.nth(n),
            Items::Few(_) => self.next().filter(|_| n == 0),
        }
    }

    #[inline]
    fn last(mut self) -> Option<I::Item> {
        match self {
            Items::Original(items) => items.last(),
            Items::Few(_) => self.next(),
        }
    }

    #[inline]
    fn fold<B, F: FnMut(B, I::Item) -> B>(mut self, first: B, combine: F) -> B {
        match self {
            Items::Original(items) => items.fold(first, combine),
            Items::Few(_) => self.next().into_iter().fold(first, combine),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Items::Original(items) => items.size_hint(),
            Items::Few(make) => make.and_then(|make| make()).into_iter().size_hint(),
        }
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Items<I> {
    #[inline]
    fn next_back(&mut self) -> Option<I::Item> {
        match self {
            Items::Original(items) => items.next_back(),
            Items::Few(_) => self.next(),
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Items<I> {}

impl<I: FusedIterator> FusedIterator for Items<I> {}
