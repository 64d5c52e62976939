//! How one run settles what the real programs leave to chance.

use fastrand::Rng;
use nodewise_model::{Pod, requests};
use nodewise_placement::Fit;

/// Which of two extremes a run takes, each time that it has the choice.
#[derive(Clone, Copy, Debug)]
enum Bias {
    Low,
    High,
    Either,
}

#[derive(Debug)]
pub(crate) struct Choices {
    rng: Rng,
    /// Towards the node with the least or the most room. The default scheduler prefers the most.
    room: Bias,
    /// Towards evicting the smallest or the largest pod first. kubectl sends all of a node's evictions at once.
    size: Bias,
    /// At `High`, old pods stop at once and new ones start slowly, which is when a workload goes down.
    haste: Bias,
    /// At `High`, the pod that has waited least gets new room. The scheduler passes over a pod that is backing off.
    overtaking: Bias,
    /// Whether what cannot be read from the API goes badly, such as the answer of a webhook.
    pub doubts_go_badly: bool,
}

impl Choices {
    /// The first runs take the extremes, so that a few runs of a large drain still find the worst and the best.
    pub fn of_run(run: usize) -> Self {
        use Bias::{Either, High, Low};
        let mut rng = Rng::with_seed(run as u64);
        let mut any = || [Low, High, Either, Either][rng.usize(..4)];
        let extremes = [[High, Low, High], [Low, High, Low], [Either, Either, High], [High, High, Low]];
        let [room, size, haste] = extremes.get(run).copied().unwrap_or_else(|| [any(), any(), any()]);
        let overtaking = [Low, High, Either][run % 3];
        Self { rng, room, size, haste, overtaking, doubts_go_badly: matches!(run % 4, 1 | 2) }
    }

    pub fn number(&mut self) -> usize {
        self.rng.usize(..)
    }

    /// A position in a list of this length, or zero if it is empty.
    pub fn index(&mut self, length: usize) -> usize {
        self.rng.usize(..length.max(1))
    }

    pub fn node(&mut self, fits: &[Fit]) -> Option<usize> {
        let by_room = |one: &&Fit, other: &&Fit| one.room.total_cmp(&other.room);
        let fit = match self.room {
            Bias::Low => fits.iter().min_by(by_room),
            Bias::High => fits.iter().max_by(by_room),
            Bias::Either => fits.get(self.index(fits.len())),
        };
        fit.map(|fit| fit.node)
    }

    /// Puts pods in the order in which their evictions arrive.
    pub fn order<T>(&mut self, pods: &mut [(&Pod, T)]) {
        self.rng.shuffle(pods);
        let size = |pod: &Pod| ["cpu", "memory"].map(|resource| requests::of_template(&pod.spec, resource));
        match self.size {
            Bias::Low => pods.sort_by_cached_key(|(pod, _)| size(pod)),
            Bias::High => pods.sort_by_cached_key(|(pod, _)| std::cmp::Reverse(size(pod))),
            Bias::Either => {}
        }
    }

    /// Whether the next pod stops at once, or starts slowly.
    pub fn is_hasty(&mut self) -> bool {
        self.toss(self.haste)
    }

    /// Whether pods that have just been made are tried before those that wait for room.
    pub fn overtakes(&mut self) -> bool {
        self.toss(self.overtaking)
    }

    /// Puts waiting pods, given with the longest waiting first, in the order in which they are tried.
    pub fn order_waiting<T>(&mut self, pods: &mut [T]) {
        match self.overtaking {
            Bias::Low => {}
            Bias::High => pods.reverse(),
            Bias::Either => self.rng.shuffle(pods),
        }
    }

    fn toss(&mut self, bias: Bias) -> bool {
        match bias {
            Bias::Low => false,
            Bias::High => true,
            Bias::Either => self.rng.bool(),
        }
    }
}
