"""The files in server/deploy, checked with their own tools where those exist, and against the server."""

import json
import os
import re
import subprocess

import yaml

from server_fixture import promtool
from programs import BUILD, SOURCE, run

DEPLOY = SOURCE / "server" / "deploy"


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def test_the_unit_verifies_and_is_hardened(tmp_path):
    unit = tmp_path / "tidewire.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("ExecStart=", f"ExecStart={BUILD}/bin/"))
    env = {**os.environ, "MANPATH": str(tmp_path)}
    (tmp_path / "man6").symlink_to(BUILD / "manuals")
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, env=env)
    assert verified.returncode == 0 and "tidewire" not in verified.stderr, verified.stderr
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=15", unit], check=True)


def test_the_unit_has_no_start_limit():
    unit_section = (DEPLOY / "tidewire.service").read_text().split("[Service]")[0]
    assert "StartLimitIntervalSec=0" in unit_section.splitlines()


def test_compose_restarts_a_stalled_server_but_not_a_drained_one():
    assert load("compose.yaml")["services"]["server"]["restart"] == "on-failure"
    assert "TIDEWIRE_STALL_TIMEOUT=10 " in (DEPLOY / "Dockerfile").read_text()


def test_an_allocation_reserves_a_slot_and_excludes_overflowed_servers():
    fleet, allocation = load("kubernetes/fleet.yaml")["spec"], load("kubernetes/allocation.yaml")["spec"]
    assert allocation["counters"] == {"players": {"action": "Increment", "amount": 1}}
    assert [selector["gameServerState"] for selector in allocation["selectors"]] == ["Allocated", "Ready"]
    assert allocation["selectors"][0]["counters"] == {"players": {"minAvailable": 4}}
    for selector in allocation["selectors"]:
        (expression,) = selector["matchExpressions"]
        assert expression["operator"] == "In"
        assert fleet["template"]["metadata"]["labels"][expression["key"]] in expression["values"]
        assert fleet["allocationOverflow"]["labels"][expression["key"]] not in expression["values"]


def test_the_files_set_only_variables_that_the_programs_read():
    manuals = run("tidewire-server", "--print-manual").stdout + run("tidewire-bots", "--print-manual").stdout
    used = {name for path in DEPLOY.rglob("*") if path.is_file()
            for name in re.findall(r"(?<!-D)TIDEWIRE_\w+", path.read_text())}
    assert used - set(re.findall(r"TIDEWIRE_\w+", manuals)) <= {"TIDEWIRE_SCENE", "TIDEWIRE_ADDRESS"}


def test_the_image_has_every_package_that_the_server_builds_with():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    everything = re.search(r"build_packages=\((.*?)\)", (SOURCE / "dev").read_text(), re.DOTALL)[1]
    in_base_image, for_viewer = {"libc6-dev"}, {"libsdl2-dev", "libcglm-dev", "libstb-dev", "libfontconfig-dev"}
    needed = set(re.findall(r"lib\S+-dev", everything)) - in_base_image - for_viewer
    assert needed <= set(dockerfile.split())
    assert re.search(r"^USER [1-9]", dockerfile, re.MULTILINE)
    services = load("compose.yaml")["services"]
    mounted = [volume.split(":")[0] for service in services.values() for volume in service["volumes"]]
    assert all((DEPLOY / path).exists() for path in mounted if path.startswith("."))
    build = services["server"]["build"]
    assert (DEPLOY / build["context"] / build["dockerfile"]).resolve() == DEPLOY / "Dockerfile"


def test_the_manifests_agree_with_each_other(tmp_path):
    fleet, secret = load("kubernetes/fleet.yaml"), load("kubernetes/secret.yaml")
    game_server = fleet["spec"]["template"]["spec"]
    pod = game_server["template"]["spec"]
    (container,) = pod["containers"]
    env = {entry["name"]: entry["value"] for entry in container["env"]}
    assert load("kubernetes/autoscaler.yaml")["spec"]["fleetName"] == fleet["metadata"]["name"]
    for selector in load("kubernetes/allocation.yaml")["spec"]["selectors"]:
        assert selector["matchLabels"] == {"agones.dev/fleet": fleet["metadata"]["name"]}
        assert selector.get("counters", {}).keys() <= game_server["counters"].keys()
    assert game_server["counters"]["players"]["capacity"] == int(env["TIDEWIRE_MAX_PLAYERS"])
    assert pod["volumes"][0]["secret"]["secretName"] == secret["metadata"]["name"]
    assert env["TIDEWIRE_KEY_FILE"] == container["volumeMounts"][0]["mountPath"] + "/key"
    assert container["image"].endswith(":" + run("tidewire-server", "--version").stdout.split()[1])

    # The server takes the fleet's settings, but not the Secret as it is shipped.
    key = tmp_path / "key"
    flags = ["--listen", "127.0.0.1:0", "--seconds", 0.05, "--key-file", key]
    key.write_text(secret["stringData"]["key"])
    assert "too short" in run("tidewire-server", *flags, env=env, status=2).stderr
    key.write_text("5f" * 32)
    run("tidewire-server", *flags, env=env)


def test_the_alerts_fire_only_for_an_unhealthy_server(tmp_path):
    promtool("check", "config", DEPLOY / "monitoring" / "prometheus.yml")
    series_values = {"up": ("1x80", "0x80"), "tidewire_ticks_total": ("0+900x80", "0+450x80"),
                     "tidewire_late_ticks_total": ("0+1x80", "0+450x80"),
                     "tidewire_lost_seconds_total": ("1x80", "0+7x80"),
                     "tidewire_players": ("10x80", "64x80"), "tidewire_max_players": ("64x80", "64x80"),
                     "tidewire_lost_datagrams_total": ("0+1x80", "0+50x80"),
                     "tidewire_received_datagrams_total": ("0+100x80", "0+100x80"),
                     "tidewire_recording_failed": ("0x80", "1x80"),
                     "tidewire_refusals_total": ("3x80", "0+99x80")}
    series = [{"series": f'{name}{{job="tidewire",instance="{instance}"}}', "values": values}
              for name, both in series_values.items() for instance, values in zip(("healthy", "unhealthy"), both)]
    series.append({"series": 'tidewire_ticks_total{instance="stalled"}', "values": "5x80"})
    rules = DEPLOY / "monitoring" / "alerts.yml"
    names = re.findall(r"alert: (\w+)", rules.read_text())
    firing = [{"labels": f'{{alertname="{name}",instance="{"stalled" if "Stalled" in name else "unhealthy"}"}}',
               "value": 1} for name in names]
    check = {"expr": 'count by (alertname, instance) (ALERTS{alertstate="firing"})', "eval_time": "19m",
             "exp_samples": firing}
    (tmp_path / "test.yml").write_text(json.dumps(
        {"rule_files": [str(rules)], "tests": [{"interval": "15s", "input_series": series,
                                                "promql_expr_test": [check]}]}))
    promtool("test", "rules", tmp_path / "test.yml")


def test_the_dashboard_queries_are_valid(tmp_path):
    panels = json.loads((DEPLOY / "monitoring" / "dashboard.json").read_text())["panels"]
    rules = [{"record": f"query_{panel['id']}_{target['refId']}", "expr": target["expr"].replace("$__rate_interval",
                                                                                                 "1m")}
             for panel in panels for target in panel["targets"]]
    assert len(rules) > 10
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules.yml")
