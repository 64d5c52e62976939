//! Where a finding is said to be, in each format.

use super::*;

const RENDERED: &str = "---
# Source: shop/templates/account.yaml
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
---
# Source: shop/templates/budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  selector: {}
  minAvailable: 100%
";

#[test]
fn text_and_json_have_the_line_and_helms_source() {
    let folder = folder_of(&[("all.yaml", RENDERED)]);
    assert!(check_in(&folder, &["all.yaml"]).stdout.contains("  all.yaml:13, from shop/templates/budget.yaml\n"));
    let location = &check_in(&folder, &["all.yaml", "-o", "json"]).try_json().unwrap()["findings"][0]["location"];
    let expected = json!({"file": "all.yaml", "line": 13, "source": "shop/templates/budget.yaml", "field": ["spec", "minAvailable"]});
    assert_eq!(location, &expected);
}

#[test]
fn sarif_points_into_the_repository() {
    let folder = folder_of(&[("my app/all.yaml", RENDERED)]);
    let absolute = folder.path().canonicalize().unwrap().join("my app");
    for (outcome, uri, line) in [
        (check_in(&folder, &["./my app", "-o", "sarif"]), "my%20app/all.yaml", 13),
        (check_in(&folder, &[absolute.to_str().unwrap(), "-o", "sarif"]), "my%20app/all.yaml", 13),
        (check_text(&[], RENDERED, &["-o", "sarif"]), "shop/templates/budget.yaml", 1),
        (check_text(&[], RENDERED, &["-o", "sarif", "--chart", "./charts/a"]), "charts/a/templates/budget.yaml", 1),
    ] {
        let log = outcome.try_json().unwrap();
        let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
        assert_eq!((outcome.code, &log["version"], &result["level"]), (Some(1), &json!("2.1.0"), &json!("warning")));
        assert_eq!([&result["ruleId"], &run["tool"]["driver"]["rules"][0]["id"]], [BUDGET; 2]);
        assert_eq!(
            result["locations"][0]["physicalLocation"],
            json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}})
        );
        assert!(text(&result["message"]["text"]).contains("maxUnavailable: 1"));
    }
    let failed = check_text(&[], "", &["-o", "sarif"]);
    assert_eq!(
        (failed.code, &failed.try_json().unwrap()["runs"][0]["invocations"][0]["executionSuccessful"]),
        (Some(2), &json!(false))
    );
}

#[test]
fn an_annotation_is_one_line_whatever_the_names_hold() {
    let folder = folder_of(&[
        ("a,b:c%.yaml", &RENDERED.replace("{name: web}", r#"{name: "50%\r\n::error::forged"}"#)),
        ("bad.yaml", "\na: ["),
    ]);
    let outcome = check_in(&folder, &["a,b:c%.yaml", "bad.yaml", "-o", "github"]);
    let [error, warning, summary] = outcome.stdout.lines().collect::<Vec<_>>()[..] else { panic!("{outcome}") };
    assert!(
        error.starts_with("::error file=bad.yaml,line=2,title=")
            && summary.starts_with("::notice title=nodewise check::")
    );
    let start = r"::warning file=a%2Cb%3Ac%25.yaml,line=13,title=pdb-blocks-eviction::PodDisruptionBudget default/50%25\r\n::error::forged: ";
    assert!(warning.starts_with(start) && warning.contains("%0A      maxUnavailable: 1"), "{warning}");
}

#[test]
fn other_commands_refuse_these_formats() {
    let outcome = nodewise_tests::nodewise(&["explain", "-o", "sarif"]);
    assert!(outcome.code == Some(2) && outcome.stderr.contains("only `check`"), "{outcome}");
}
