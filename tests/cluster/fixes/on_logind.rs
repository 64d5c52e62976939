//! A real bus that denies the agent its calls to a real logind.

use super::node_harness::{NODE, cluster};

const POLICY: &str = "/etc/dbus-1/system.d/zz-deny.conf";

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn each_denied_call_degrades_the_agent_until_it_is_allowed() {
    let lab = cluster();
    let node = lab.node(NODE);
    // A connection keeps the policy that it began with.
    let apply = || {
        node.exec("systemctl reload dbus");
        lab.kubectl(&["-n", "nodewise", "delete", "pods", "-l", "app.kubernetes.io/name=nodewise-agent"]);
    };
    for (interface, member) in [
        ("org.freedesktop.DBus", "AddMatch"),
        ("org.freedesktop.DBus.Properties", "Get"),
        ("org.freedesktop.login1.Manager", "ListInhibitors"),
    ] {
        let denial = format!(r#"<deny send_interface="{interface}" send_member="{member}"/>"#);
        node.write(POLICY, format!(r#"<busconfig><policy user="nobody">{denial}</policy></busconfig>"#));
        apply();
        lab.wait_for_answer(&["node", NODE], &format!("{member} to be denied"), |answer| {
            let observation = &answer["observation"];
            observation["shutdown"]["busProblem"].to_string().contains(member)
                && observation["agentHealth"]["faults"][0]["kind"] == "denied"
        });
        lab.wait_for_mention("agent-degraded", "agent.appArmorProfile.type=Unconfined");
    }
    node.exec(&format!("rm {POLICY}"));
    apply();
    lab.wait_until_clear("agent-degraded");
}
