//! A bad network within the process. Its time is counted in frames, and its dice are seeded.

use std::cell::RefCell;
use std::rc::Rc;

use venus_net::Transport;

pub struct Network {
    pub frame: u64,
    pub delay: u64,
    pub jitter: u64,
    pub loss: f32,
    /// From, and to.
    pub cut: Vec<(u8, u8)>,
    /// Damaged copies go along with the packets.
    pub garbles: bool,
    /// The size of the largest packet so far.
    pub largest: usize,
    /// A larger packet is lost.
    pub max_size: usize,
    rng: fastrand::Rng,
    under_way: Vec<(u64, u8, u8, Vec<u8>)>,
}

impl Network {
    pub fn new(seed: u64, delay: u64, jitter: u64, loss: f32) -> Rc<RefCell<Self>> {
        let (rng, cut, under_way) = (fastrand::Rng::with_seed(seed), Vec::new(), Vec::new());
        Rc::new(RefCell::new(Self {
            frame: 0,
            delay,
            jitter,
            loss,
            cut,
            garbles: false,
            largest: 0,
            max_size: usize::MAX,
            rng,
            under_way,
        }))
    }
}

pub struct Link(pub Rc<RefCell<Network>>, pub u8);

impl Transport for Link {
    type Address = u8;

    fn send(&mut self, &to: &u8, packet: &[u8]) {
        let net = &mut *self.0.borrow_mut();
        net.largest = net.largest.max(packet.len());
        if net.rng.f32() < net.loss
            || net.cut.contains(&(self.1, to))
            || packet.len() > net.max_size
        {
            return;
        }
        let mut copies = vec![packet.to_vec(); if net.rng.f32() < net.loss { 2 } else { 1 }];
        if net.garbles {
            let mut flipped = packet.to_vec();
            flipped[net.rng.usize(..packet.len())] ^= 1 << net.rng.u8(..8);
            copies.extend([flipped, packet[..net.rng.usize(..packet.len())].to_vec()]);
        }
        // As a socket's buffer does, this drops what nobody has read for long.
        if net.frame.is_multiple_of(16) {
            net.under_way.retain(|&(arrival, ..)| arrival + 300 > net.frame);
        }
        for copy in copies {
            let arrival = net.frame + net.delay - net.jitter + net.rng.u64(..=2 * net.jitter);
            net.under_way.push((arrival, self.1, to, copy));
        }
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        let net = &mut *self.0.borrow_mut();
        let next = net
            .under_way
            .iter()
            .position(|&(arrival, _, to, _)| to == self.1 && arrival <= net.frame)?;
        let (_, from, _, packet) = net.under_way.remove(next);
        Some((from, packet))
    }
}
