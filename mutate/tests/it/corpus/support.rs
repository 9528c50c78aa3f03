// Shared by the cases. It is never rewritten.
use std::cell::RefCell;
use std::fmt::Debug;

thread_local!(static LOG: RefCell<Vec<String>> = RefCell::new(Vec::new()));

/// Records a value. A case that never ends is stopped here.
pub fn log<T: Debug>(value: T) {
    let length = LOG.with(|log| {
        log.borrow_mut().push(format!("{:?}", value));
        log.borrow().len()
    });
    assert!(length < 200 || std::thread::panicking());
}

/// Records when it is dropped.
pub struct Noisy(pub i32);

impl Noisy {
    pub fn get(&self) -> i32 {
        self.0
    }

    pub fn view(&self) -> &i32 {
        &self.0
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        LOG.with(|log| log.borrow_mut().push(format!("drop {}", self.0)));
    }
}

/// Records the message that `body` panics with.
pub fn log_panic<F: FnOnce() + std::panic::UnwindSafe>(body: F) {
    log(std::panic::catch_unwind(body).map_err(|payload| match payload.downcast::<String>() {
        Ok(text) => *text,
        Err(other) => format!("static {:?}", other.downcast_ref::<&str>()),
    }));
}

pub fn block_on<F: std::future::Future>(future: F) -> F::Output {
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    match std::pin::pin!(future).poll(&mut context) {
        std::task::Poll::Ready(value) => value,
        std::task::Poll::Pending => panic!("nothing here waits"),
    }
}

/// For each line `CASE [OFFSET VALUE]...` of the input, runs that case with those words of the
/// map set, and prints what it logged.
pub fn serve(cases: &[fn()]) {
    use std::os::unix::fs::FileExt;
    std::panic::set_hook(Box::new(|_| {}));
    let map = std::fs::OpenOptions::new().write(true).open(std::env::var("MAP").unwrap()).unwrap();
    for line in std::io::stdin().lines() {
        let numbers: Vec<u64> = line.unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
        let write = |at, value: u64| map.write_all_at(&(value as u32).to_ne_bytes(), at).unwrap();
        let switch = |on| numbers[1..].chunks(2).for_each(|pair| write(pair[0], pair[1] * on));
        switch(1);
        let passed = std::panic::catch_unwind(cases[numbers[0] as usize]).is_ok();
        switch(0);
        println!("{} {:?}", passed, LOG.with(|log| log.take()));
    }
}
