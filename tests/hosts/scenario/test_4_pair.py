from collections.abc import Callable

from lab.cluster import Cluster
from lab.crowd import Crowd
from lab.hosts import Host

NewCrowd = Callable[[float], Crowd]


def other_member(cluster: Cluster, member: Host) -> Host:
    (other,) = (host for host in cluster.group("mysql") if host is not member)
    return other


def test_the_inventory_makes_the_group_a_pair_and_adds_a_node(cluster: Cluster, new_crowd: NewCrowd) -> None:
    primary = cluster.holder("redis", "redis", "primary")
    crowd = new_crowd(10)
    with crowd.buying():
        cluster.hosts["data3"].shell("systemctl disable --now seckill-mysql-rejoin seckill-mysql")
        cluster.groups["mysql"].remove("data3")
        cluster.groups["app"].append("edge2")
        with crowd.trickling():
            played = cluster.play("site.yml")
    crowd.check_nothing_lost()

    members = "SELECT COUNT(*) FROM performance_schema.replication_group_members WHERE member_state = 'ONLINE'"
    assert cluster.sql(cluster.hosts["data1"], members) == "2"
    assert cluster.holder("redis", "redis", "primary") is primary, "site.yml undid Redis's failover"
    added = cluster.hosts["edge2"]
    metrics = added.shell(
        f"exec 3<>/dev/tcp/{added.address}/8081; printf 'GET /metrics HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"
    )
    assert 'operation="buy",outcome="ok"' in metrics
    cluster.note(f"shrinking to a pair and adding a node: {played.seconds:.0f} s; {crowd}")


def test_a_pair_loses_the_host_of_its_master(cluster: Cluster, new_crowd: NewCrowd) -> None:
    master = cluster.holder("mysql", "mysql", "master")
    survivor = other_member(cluster, master)
    crowd = new_crowd(10)
    with crowd.buying():
        master.cut_power()
        refused = cluster.play("failover.yml", fails=True, survivor=survivor.name)
        assert "other_is_off=true" in refused.output
        assert cluster.sql(survivor, "SELECT @@super_read_only") == "1"
        played = cluster.play("failover.yml", survivor=survivor.name, other_is_off=True)
    crowd.check_nothing_lost()
    cluster.note(f"pair, master lost: failover.yml took {played.seconds:.0f} s; {crowd}")

    cluster.power_on(master)
    cluster.wait_until_well(*cluster.group("redis"))
    assert cluster.status(master)["well"]["mysql"] == "hot backup", "a rebooted host rejoins by itself"
    crowd.check_nothing_lost()


def test_a_pair_loses_its_backup_and_that_members_disk(cluster: Cluster, new_crowd: NewCrowd) -> None:
    master = cluster.holder("mysql", "mysql", "master")
    backup = other_member(cluster, master)
    crowd = new_crowd(10)
    with crowd.buying():
        backup.shell("systemctl kill --signal=STOP seckill-mysql")
        crowd.wait_for_more()
        played = cluster.play("failover.yml", survivor=master.name)
    assert backup.shell("systemctl show --value --property MainPID seckill-mysql") == "0"
    crowd.check_nothing_lost()
    cluster.note(f"pair, backup frozen: failover.yml took {played.seconds:.0f} s; {crowd}")

    # With the old binary logs gone, as they are after a week, the empty member has to clone the master.
    backup.shell("rm -r /var/lib/seckill-mysql/data")
    cluster.wait_for_binary_logs()
    cluster.sql(master, "FLUSH BINARY LOGS")
    cluster.wait_for_binary_logs()
    cluster.sql(master, f"PURGE BINARY LOGS TO '{cluster.sql(master, 'SHOW BINARY LOG STATUS').split()[0]}'")
    cluster.play("site.yml", "--tags", "data")
    assert cluster.sql(backup, "SELECT state FROM performance_schema.clone_status") == "Completed"
    count = "SELECT COUNT(*) FROM seckill.orders"
    assert cluster.sql(backup, count) == cluster.sql(master, count) != "0"
