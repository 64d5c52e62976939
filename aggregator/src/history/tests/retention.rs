use super::*;

#[test]
fn age_spares_what_is_still_in_force() {
    let (folder, mut world) = (TempDir::new().unwrap(), world(&["a"]));
    let mut run = Run::open(&folder).unwrap();
    report(&mut world, "a", &[("x", "warning")]);
    remove_node_event(&mut world, "a", START);
    ["a", "gone"].into_iter().for_each(|node| run.save(shutdown(node, "boot", 1, START), START));
    for (hour, cpu) in [(0, "1"), (1, "2"), (30, "3")] {
        request_cpu(&mut world, cpu);
        run.see(&world, hours(hour));
    }
    run.writer.prune(&world.cluster, hours(30)).unwrap();

    let past = run.past();
    assert_eq!(past.since, Some(hours(1)));
    assert_eq!(past.daemon_set_requests.iter().map(|then| then.cpu_millis).collect::<Vec<_>>(), [2000, 3000]);
    assert!(past.decisions.is_empty() && past.shutdowns.named("gone").is_none() && past.shutdowns.named("a").is_some());
    drop(run);

    let mut run = Run::open(&folder).unwrap();
    report(&mut world, "a", &[]);
    run.see(&world, hours(31));
    assert_eq!(run.lines()[1..], ["cleared: Cleared after 1d7h."]);
}

#[test]
fn a_flood_of_findings_stays_within_the_size_and_costs_no_shutdown_record() {
    let (folder, mut world) = (TempDir::new().unwrap(), world(&["a"]));
    let mut run = Run::open(&folder).unwrap();
    run.save(shutdown("a", "boot", 1, START), START);
    for round in 0..20 {
        report_many(&mut world, "a", &format!("round-{round}"), 200);
        run.see(&world, hours(round));
    }
    let size = || std::fs::metadata(options(&folder).store).unwrap().len();
    assert!(size() > 1 << 20, "{}", size());

    run.writer.prune(&world.cluster, hours(20)).unwrap();
    assert!((900 << 10..=1 << 20).contains(&size()), "{}", size());
    assert_eq!(run.list(ListHistoryRequest::default()).last().unwrap().sequence, 1 + 200 + 19 * 400);
    assert!(run.past().since > Some(START) && run.past().shutdowns.named("a").is_some());
}

#[test]
fn one_node_s_records_cannot_push_out_another_s() {
    let folder = TempDir::new().unwrap();
    let mut run = Run::open(&folder).unwrap();
    let large = |boot: i64| shutdown("loud", &format!("{boot:>20000}"), 1, hours(boot));
    run.save(shutdown("quiet", "boot", 1, START), START);
    (0..20).for_each(|boot| run.save(large(boot), hours(1)));
    run.writer.prune(&world(&[]).cluster, hours(2)).unwrap();

    assert!(run.past().shutdowns.named("quiet").is_some());
    assert_eq!(run.past().shutdowns.named("loud").unwrap().last(), Some(&large(19)));
    drop(run);
    let file = rusqlite::Connection::open(options(&folder).store).unwrap();
    assert_eq!(file.query_one("SELECT count(*) FROM shutdowns", [], |row| row.get(0)), Ok(7), "an eighth of 1 MiB");
}
