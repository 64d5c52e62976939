//! Real drains of random clusters, as `tests/cluster/drain` recorded them.

use nodewise_tests::{drain_record::Agreement, repository};

#[test]
fn nodewise_foretells_the_recorded_drains() {
    Agreement::assert_on(&repository().join("tests/cases/random-drains"), 40);
}
