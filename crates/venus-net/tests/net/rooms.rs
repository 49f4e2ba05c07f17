//! Sessions through a real relay, on loopback and in real time.

use venus_net::{Room, RoomOptions};
use venus_relay::Relay;

use crate::game::*;

struct Guest {
    room: Room,
    side: Option<Side>,
}

fn enter(url: &str, options: RoomOptions) -> Guest {
    let room = Room::open(url, options).unwrap();
    room.set_ready(true);
    Guest { room, side: None }
}

#[track_caller]
fn until(guests: &mut [Guest], is_done: impl Fn(&[Guest]) -> bool) {
    let start = Instant::now();
    while !is_done(guests) {
        for Guest { room, side } in &mut *guests {
            match side {
                Some(side) => side.update(),
                None if room.has_started() && room.own().is_some_and(|own| own.is_ready) => {
                    let settings = Settings::room(room).unwrap().last_tick(500);
                    *side = Some(Side::new(engine(), settings, room.clone()));
                }
                None => room.update(),
            }
            assert_eq!(room.error(), None);
        }
        std::thread::sleep(Duration::from_secs_f32(DT));
        let events = || Vec::from_iter(guests.iter().flat_map(|it| &it.side).map(|it| &it.events));
        assert!(start.elapsed().as_secs() < 60, "{:?}", events());
    }
}

fn side(guests: &[Guest], index: usize) -> &Side {
    guests[index].side.as_ref().unwrap()
}

#[test]
fn sides_freeze_reload_and_leave_a_room_and_end_as_a_straight_run_does() {
    let relay = Relay::bind("127.0.0.1:0".parse().unwrap()).unwrap().spawn().unwrap();
    let (url, options) = (relay.url(), RoomOptions::join_or_create("GAME"));
    let mut guests = Vec::new();
    for players in [1, 2, 1] {
        guests.push(enter(&url, options.clone().players(players)));
        assert_has(&Settings::room(&guests.last().unwrap().room).unwrap_err().to_string(), "yet");
        until(&mut guests, |all| {
            all.iter().all(|it| it.room.own().is_some_and(|own| own.is_ready))
        });
    }
    guests[0].room.start();
    until(&mut guests, |all| {
        all.iter().all(|it| it.side.as_ref().is_some_and(|it| it.engine.ticks() > 30))
    });
    assert_eq!(side(&guests, 1).session.local_players(), [1, 2]);

    // The founder reloads its page, and then the side with two players is frozen.
    let key = guests.remove(0).room.key();
    until(&mut guests, |all| side(all, 1).saw(Event::Lagging(Peer::Player(0))));
    guests.push(enter(&url, options.keys(key)));
    until(&mut guests, |all| all[2].side.as_ref().is_some_and(|it| it.session.is_playing()));
    guests[0].side.as_mut().unwrap().is_frozen = true;
    until(&mut guests, |all| side(all, 1).saw(Event::Lagging(Peer::Player(2))));
    guests[0].side.as_mut().unwrap().is_frozen = false;
    until(&mut guests, |all| side(all, 1).saw(Event::Resumed(Peer::Player(2))));

    let Guest { room, side: leaver } = guests.remove(0);
    drop(leaver);
    room.leave();
    drop(room);
    until(&mut guests, |all| side(all, 0).has_finished() && side(all, 1).has_finished());
    let (witness, returned) = (side(&guests, 0), side(&guests, 1));
    assert!(witness.saw(Event::Left(Peer::Player(1))) && !witness.saw(Event::CutOff));
    assert!(!witness.saw(Event::Disconnected(Peer::Player(0))), "{:?}", witness.events);
    assert_eq!(returned.session.local_players(), [0]);
    assert_eq!(witness.engine.resource::<Tally>().unwrap().seated, 0b1001);
    let applied = witness.applied.borrow();
    let (wanted, _) = run_offline(engine(), 4, 500, |tick, player| applied[&(tick, player)]);
    assert_eq!([witness.outcome().0, returned.outcome().0], [wanted; 2]);
}
