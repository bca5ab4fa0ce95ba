//! Bounds the requests in flight, and narrows the bound while the server says "too many".

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// Successes in a row that win back one lost slot.
const SUCCESSES_TO_WIDEN: usize = 10;

pub(super) struct Throttle {
    slots: Semaphore,
    most: usize,
    state: Mutex<State>,
}

struct State {
    width: usize,
    successes: usize,
    paused_until: Option<Instant>,
}

impl Throttle {
    pub fn new(most: usize) -> Self {
        let most = most.clamp(1, Semaphore::MAX_PERMITS);
        let state = Mutex::new(State { width: most, successes: 0, paused_until: None });
        Self { slots: Semaphore::new(most), most, state }
    }

    /// Waits for a free slot, and for the end of any pause.
    pub async fn enter(&self) -> SemaphorePermit<'_> {
        let slot = self.slots.acquire().await.expect("the semaphore is never closed");
        while let Some(end) = self.end_of_pause() {
            tokio::time::sleep_until(end).await;
        }
        slot
    }

    fn end_of_pause(&self) -> Option<Instant> {
        lock(&self.state).paused_until.filter(|&end| end > Instant::now())
    }

    /// Retires the slot, unless it is the last, and holds back every request for `wait`.
    pub fn back_off(&self, slot: SemaphorePermit<'_>, wait: Duration) {
        let mut state = lock(&self.state);
        state.successes = 0;
        state.paused_until = state.paused_until.max(Some(Instant::now() + wait));
        if state.width > 1 {
            state.width -= 1;
            slot.forget();
        }
    }

    pub fn succeeded(&self) {
        let mut state = lock(&self.state);
        state.successes += 1;
        if state.width < self.most && state.successes >= SUCCESSES_TO_WIDEN {
            state.successes = 0;
            state.width += 1;
            self.slots.add_permits(1);
        }
    }
}

/// No update under these locks can be left half done, so poisoning tells nothing.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_bound_narrows_to_one_and_recovers() {
        let throttle = Throttle::new(3);
        for _ in 0..5 {
            throttle.back_off(throttle.enter().await, Duration::ZERO);
        }
        assert_eq!(throttle.slots.available_permits(), 1);
        for _ in 0..10 * SUCCESSES_TO_WIDEN {
            throttle.succeeded();
        }
        assert_eq!(throttle.slots.available_permits(), 3);
    }
}
