use std::cell::RefCell;
use std::task::{Context, Poll, Waker};

macro_rules! discounted {
    ($price:expr, $coupon:expr) => {
        if let Some(percent) = $coupon
            && percent > 0
        {
            $price + $price * percent / 100 // FAULT
        } else {
            $price
        }
    };
}

pub async fn total(prices: &[u32], coupon: Option<u32>) -> u32 {
    let price = async |listed: u32| match listed {
        0 | 1 => 0,
        n if n > 1000 => 1000,
        n => discounted!(n, coupon),
    };
    let mut sum = 0;
    for &listed in prices {
        sum += price(listed).await;
    }
    sum
}

pub fn finish<T>(future: impl Future<Output = T>) -> T {
    let context = &mut Context::from_waker(Waker::noop());
    let Poll::Ready(value) = std::pin::pin!(future).poll(context) else {
        unreachable!()
    };
    value
}

pub struct Noisy<'a>(u8, &'a RefCell<Vec<u8>>);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

pub fn drops(log: &RefCell<Vec<u8>>) -> u8 {
    let _last = &Noisy(9, log);
    if Noisy(1, log).0 > 0 && Noisy(2, log).0 > 0 {
        log.borrow_mut().push(3);
    }
    match Noisy(5, log).0 + 1 {
        n if n > 2 => log.borrow_mut().push(4),
        _ => {}
    }
    Noisy(7, log).0 + Noisy(6, log).0
}

pub fn place() -> (u32, &'static str, &'static u8) {
    (line!(), file!(), &(1 + 2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::cell::Cell;

    thread_local!(static ALLOCATIONS: Cell<u32> = const { Cell::new(0) });

    #[global_allocator]
    static COUNTING: Counting = Counting;
    struct Counting;

    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            ALLOCATIONS.set(ALLOCATIONS.get() + 1);
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
            unsafe { System.dealloc(memory, layout) }
        }
    }

    #[test]
    fn a_coupon_in_a_thread() {
        let worker = std::thread::spawn(|| finish(total(&[200], Some(10))));
        assert_eq!(worker.join().unwrap(), 180);
    }

    #[test]
    fn no_coupon_and_no_allocation() {
        let before = ALLOCATIONS.get();
        assert_eq!(finish(total(&[1, 200, 5000], Some(0))), 1200);
        assert_eq!(ALLOCATIONS.get(), before);
    }

    #[test]
    fn drop_order() {
        let log = RefCell::default();
        assert_eq!(drops(&log), 13);
        assert_eq!(log.take(), [1, 2, 3, 4, 5, 6, 7, 9]);
    }

    #[test]
    fn places() {
        assert_eq!(place(), (58, "src/lib.rs", &3));
    }
}
