//! Several relays behind a proxy that hashes the room's code.

use venus_relay::{RoomError, RoomOptions};

use crate::common::*;
use crate::proxy::Proxy;

/// Checks that the members of each room meet, that one relay has the room, and that each has some.
fn check_rooms(proxy: &str, relays: &[&str]) {
    let mut counts = vec![0; relays.len()];
    let named = (0..8).map(|number| RoomOptions::join_or_create(&format!("room-{number}")));
    for options in named.chain(vec![RoomOptions::create(); 8]) {
        let host = enter(proxy, options);
        let guest = enter(proxy, RoomOptions::join(&host.code().to_lowercase()));
        start(&[&host, &guest]);
        // This is more than one TLS record holds.
        let packet = host.code().repeat(1000).into_bytes();
        for _ in 0..8 {
            host.send(1, &packet);
        }
        settle(&host);
        assert!(settle(&guest) == vec![(0, packet); 8]);

        let has_room = |url: &str| try_enter(url, RoomOptions::join(&host.code())).is_ok();
        let holders = Vec::from_iter((0..relays.len()).filter(|&index| has_room(relays[index])));
        assert_eq!(holders.len(), 1, "room {}", host.code());
        counts[holders[0]] += 1;
    }
    println!("rooms on each relay: {counts:?}");
    assert!(!counts.contains(&0));
}

#[test]
fn two_relays_share_the_rooms_behind_a_hashing_proxy() {
    let [(_first, first), (_second, second)] = [relay(), relay()];
    let relays = [first.as_str(), &second];
    check_rooms(&Proxy::new(&relays).url, &relays);
}

#[test]
#[ignore = ".ci/relay_proxy.sh starts nginx and the relays"]
fn two_relays_share_the_rooms_behind_nginx() {
    let variable = |name| std::env::var(name).expect("run this through .ci/relay_proxy.sh");
    let (proxy, relays) = (variable("RELAY_PROXY"), variable("RELAYS"));
    check_rooms(&proxy, &Vec::from_iter(relays.split_whitespace()));

    // The certificate is only for the name.
    let by_address = try_enter(&proxy.replace("localhost", "127.0.0.1"), RoomOptions::create());
    let Err(RoomError::CannotConnect { reason, .. }) = by_address else { panic!("{by_address:?}") };
    assert!(reason.contains("certificate"), "{reason}");
}
