import pytest

from leaks.made_up import found
from teamlint.leaks.model import HostPolicy, Leak
from teamlint.leaks.scan import find_leaks


@pytest.mark.parametrize(
    "address",
    [
        *("10.42.7.19", "172.16.0.9", "172.31.255.1", "192.168.10.10"),
        *("wiki.harbor.corp", "db.corp.harbor.com", "nas.lan", "billing.internal", "DB.HARBOR.CORP"),
        *("ip-10-0-0-1.ec2.internal", "api.internal.harbor.cn", "config.prod.internal"),
    ],
)
@pytest.mark.parametrize("line", ["Deploy to {}.", "https://{}:8443/x", "连接{}即可", "ssh app@{}", "HOST={}\r\n"])
def test_internal_addresses(line, address):
    assert found(line.format(address)) == [address]


@pytest.mark.parametrize(
    "text",
    [
        *("10.300.1.1", "172.32.0.1", "110.1.2.3", "1.10.2.3.4", "10.1.2.3.4", "127.0.0.1", "8.8.8.8"),
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"),
        *("Windows 10.0.19045.1", "v10.1.2.3", "version 10.1.2.3", "cudnn==10.3.0.86", "ojdbc-10.2.0.4.jar"),
        *("http://host.docker.internal:8080", "metadata.google.internal", "your-host.internal"),
        *("import com.harbor.internal.Cache;", "package dev.harbor.internal;", "com.acme.internal"),
        *("config.internal", "this.store.internal", "logger.internal('x')", "StatusCode.INTERNAL"),
        *("app.internal.ts", "src/app.internal", "user.language", "acme.corporate", "pip._internal"),
        "the `sdk.internal` module",
        "the `grpc.internal` package",
        "Set `app.internal: true`",
        "`Harbor.Billing.Internal`",
        "Microsoft.Extensions.Internal",
        "https://yourcompany.corp",
        "见 10.1.2.3 节",
        "## 10.1.2.3 Retries",
        "Chrome/10.0.64.204",
        "Oracle 10.2.0.4",
        "curand_cu12-10.3.5.147-py3-none-any.whl",
        '<path d="M12 2c-5.5 0-10 4.5-10 10 10.2.3.4 1.5.5z"/>',
    ],
)
def test_lookalikes(text):
    assert found(text) == []


def test_in_program_code_a_host_stands_in_a_string():
    assert found("x = billing.internal", "app.py") == []
    assert found('x = "billing.internal"', "app.py") == ["billing.internal"]


def test_kind_and_label():
    assert find_leaks("10.42.7.19 nas.lan") == [
        Leak("address", "private IP address", 0, 10),
        Leak("address", "internal host name", 11, 18, is_doubtful=True),
    ]


def test_allowed_hosts():
    hosts = HostPolicy(allowed=("NAS.lan", "*.harbor.corp", "10.1.0.0/16", "192.168.1.1", "not/a-range"))
    allowed = "nas.lan harbor.corp a.b.harbor.corp 10.1.200.3 192.168.1.1"
    others = "a.nas.lan myharbor.corp 10.2.0.1 192.168.1.10"
    assert found(f"{allowed} {others}", hosts=hosts) == others.split()


def test_a_teams_own_domains():
    hosts = HostPolicy(allowed=("www.harbor.io",), internal_domains=("harbor.io",))
    text = "harbor.io 见Git.Harbor.io。 www.harbor.io myharbor.io harbor.io.example.com"
    assert found(text, hosts=hosts) == ["harbor.io", "Git.Harbor.io"]


@pytest.mark.parametrize(
    ("line", "address"),
    [
        ("{}(内网)", "wiki.harbor.corp"),
        *(("host: {}", name) for name in ("db_main.harbor.internal", "cn.gateway.internal", "data.internal")),
        ("DB_HOST={}", "data.internal"),
        ("https://{}/x", "yourtrack.harbor.corp"),
        *(("See {}.", name) for name in ("git.corp.harbor.app", "Wiki.Harbor.Internal")),
        ("the `{}` package index", "pypi.internal"),
        *((line, "10.42.7.19") for line in ("Redis/{}", "## {}", "Build: {}", "Windows {}")),
        *((line, "10.1.2.3") for line in ("Redis/{}", "## {}", "Build: {}", "{} 节点")),
    ],
)
def test_addresses_that_resemble_code_or_versions(line, address):
    assert found(line.format(address)) == [address]


def test_a_host_label_in_program_code_may_precede_a_variable():
    assert found("connect({ host: data.internal })", "app.js") == []
