"""The ordinary places where people paste a secret. `@@` marks it, and the first word is the file."""

import base64

import pytest

from leaks.made_up import BASE64, HEX, Maker, found, split
from teamlint.leaks.scan import find_leaks

PASSWORDS = r"""
Dockerfile FROM alpine\nENV DB_PASSWORD @@\n
Dockerfile ARG DB_PASSWORD=@@
Dockerfile RUN echo 'root:@@' | chpasswd
.netrc machine git.example.com login ci password @@
.netrc machine git.example.com\n  login ci\n  password @@\n
.pgpass db.example.com:6000:shop:app:@@\n
a.md db.example.com:5432:*:app:@@
a.sh echo "db:5432:shop:app:@@" > ~/.pgpass
a.tf variable "admin_password" {\n  type    = string\n  default = "@@"\n}
a.tf variable "db_password" { default = "@@" }
a.tf   administrator_login_password = "@@"
a.yml inputs:\n  db-password:\n    description: The main one\n    default: @@\n
a.yml Parameters:\n  DBPassword:\n    Type: String\n    Default: @@\n
a.json {"adminPassword": {"value": "@@"}}
a.json {\n  "adminPassword": {\n    "type": "secureString",\n    "defaultValue": "@@"\n  }\n}
a.sh echo "@@" | docker login -u ci --password-stdin registry.example.com
a.sh echo @@ | sudo -S apt update
a.sh printf '%s' '@@' | helm registry login r.example.com -u ci --password-stdin
a.sh echo -n '@@' \\n  | kinit ann
a.sh docker login -u ci --password-stdin <<< "@@"
a.sh echo '@@' > .vault_pass
a.sh sqlcmd -S db.example.com -U sa -P '@@'
a.sh ldapsearch -x -D cn=admin -w @@ -b dc=shop
a.sh az login --service-principal -u app -p @@ --tenant shop
a.sh oc login -u dev -p @@
a.sh mosquitto_pub -h mq -u app -P @@ -t a
a.sh anytool -h db -u app -p @@
a.sh anytool -h db \\n  -u app \\n  -p @@
a.sh keytool -list -keystore release.jks -storepass @@
a.sh jarsigner -keypass @@ app.jar
a.sh openssl pkcs12 -in a.p12 -passin pass:@@
a.sh unzip -P @@ a.zip
a.sh 7z x -p@@ a.7z
a.sh smbclient //files/share -U ann%@@
a.sh lftp -u ann,@@ files.example.com
a.sh http -a ann:@@ example.com
a.sh sqlplus app/@@@db
a.sh htpasswd -bc .htpasswd ann @@
a.sh rabbitmqctl add_user app @@
a.sh mysqladmin -u root password '@@'
a.sh mc alias set store https://s3.example.com admin @@
a.sh ssh-keygen -t ed25519 -N '@@' -f id
a.sh xfreerdp /u:ann /p:@@ /v:desk
a.sh plink -pw @@ ann@desk
a.sh kubectl create secret generic db --from-literal=password=@@
a.sh helm install db --set auth.rootPassword=@@
a.sh mvn deploy -Ddb.password=@@
a.sh : "${DB_PASSWORD:=@@}"
a.sh set -gx DB_PASSWORD @@
a.bat setx DB_PASSWORD "@@"
a.bat net use Z: \\files\share /user:ann @@
a.ps1 $p = ConvertTo-SecureString "@@" -AsPlainText -Force
a.ps1 $env:DB_PASSWORD = "@@"
a.sql ALTER ROLE app WITH LOGIN ENCRYPTED PASSWORD '@@';
a.sql ALTER USER app IDENTIFIED WITH mysql_native_password BY '@@';
a.sql CREATE USER app IDENTIFIED BY @@;
a.sql SET PASSWORD FOR app = PASSWORD('@@');
a.sql INSERT INTO users (name, password) VALUES ('ann', '@@');
a.py smtp.login("bot@example.com", "@@")
a.py ftp.login(user, '@@')
a.py db = pymysql.connect("db", "app", "@@", "shop")
a.py conn.simple_bind_s("cn=admin,dc=shop", "@@")
a.py Elasticsearch(url, basic_auth=("elastic", "@@"))
a.py parser.add_argument("--password", help="Of the user", default="@@")
a.py password: str = Field(default="@@")
a.py password = SecretStr("@@")
a.py password = args.password or "@@"
a.py if password == "@@":
a.py page.fill("#password", "@@")
a.java DriverManager.getConnection(\n    "jdbc:mysql://db/shop",\n    "app",\n    "@@");
a.java new UsernamePasswordCredentials("app", "@@")
a.java String p = Optional.ofNullable(System.getenv("DB_PASSWORD")).orElse("@@");
a.java @Value("${db.password:@@}")
a.kt val p = System.getenv("DB_PASSWORD") ?: "@@"
a.rs let p = env::var("DB_PASSWORD").unwrap_or_else(|_| "@@".into());
a.rb p = ENV.fetch("DB_PASSWORD", "@@")
a.rb p = ENV.fetch("DB_PASSWORD") { "@@" }
a.go req.SetBasicAuth("app", "@@")
a.go p := flag.String("password", "@@", "of the user")
a.php $db = new PDO($dsn, 'app', '@@');
a.php define('DB_PASSWORD', '@@');
a.c #define WIFI_PASSWORD "@@"
a.c const char password[] = "@@";
a.js const p = process.env.DB_PASSWORD\n  || '@@';
a.js const auth = btoa('ann:@@');
a.gradle storePassword "@@"
a.yml password: "{{ lookup('env', 'DB_PASSWORD') | default('@@') }}"
a.xml <property name="password">@@</property>
a.xml <name>db.password</name>\n<value>@@</value>
a.xml <key>Password</key>\n<string>@@</string>
a.xml <password><![CDATA[@@]]></password>
a.xml <wsse:Password Type="text">@@</wsse:Password>
a.xml <password>\n  @@\n</password>
a.xml <Resource username="app" password="@@"/>
a.properties db.password @@
a.properties db.url=jdbc:oracle:thin:app/@@@db:1521/shop
a.conf bindpw @@
a.conf   psk="@@"
a.csv host,user,password\ndb,app,@@\n
a.csv "Name";"Password";"Note"\n"ann";"@@";"a; b"\n
a.tsv user\tpasswd\nann\t@@
a.csv 账号,密码\nann,@@\n
a.md ```\nuser,password,role\nann,@@,admin\n```\n
db_password.txt @@\n
.vault_pass @@\n
a.md The password for the staging database is `@@`.
a.md The admin password was changed to @@ on Monday.
a.md Password for the wiki: @@
a.md wifi password -> @@
a.md Use @@ as the password.
a.md Log in as admin / @@ and open the settings.
a.md Log in to Grafana with user admin and password @@.
a.md Sign in with `admin:@@`.
a.md Test account: ann@example.com / @@
a.md creds: admin / @@
a.md ## Password\n\n`@@`\n
a.md | Service | User | Password |\n|-|-|-|\n| wiki | ann | `@@` |\n
a.md 数据库的密码我改成了 @@，记得更新。
a.md 用 admin/@@ 登录后台。
a.md 测试账号：admin / @@
a.md 服务器 root/@@
a.md パスワード: @@
a.md When asked for the password, type @@.
a.exp expect "assword:"\nsend "@@\r"
a.txt host   user   password\ndb     app    @@\n
a.html <input type="password" value="@@">
a.js new Sequelize('shop', 'root', '@@', {})
a.py os.environ.get(\n    "DB_PASSWORD",\n    "@@",\n)
a.py password = (\n    "@@"\n)
a.bat net user ann @@ /add
a.bat signtool sign /f a.pfx /p @@ a.exe
a.md 127.0.0.1:6379> AUTH @@
a.md export https_proxy=ann:@@@proxy.example.com:8080
"""
KEYS = r"""
a.js const token = process.env.WIKI_TOKEN || '@@';
a.js const key = options.apiKey ?? settings.fallback ?? "@@";
a.js const { API_TOKEN = '@@' } = process.env;
a.js jwt.sign({ id: user.id }, '@@');
a.js crypto.createHmac('sha256', '@@')
a.js const openaiKey = '@@';
a.js headers: { Authorization: 'Bearer ' + '@@' }
a.py client = WikiClient("@@")
a.py headers["X-Api-Key"] = "@@"
a.go req.Header.Add("X-Api-Key", "@@")
a.go var jwtKey = []byte("@@")
a.xml <string name="maps_api_key">@@</string>
a.xml <meta-data android:name="com.shop.API_KEY" android:value="@@"/>
a.conf proxy_set_header X-Api-Key @@;
a.ini pat = @@
a.yml kind: Secret\nmetadata:\n  name: wiki\nstringData:\n  wiki: @@\n
a.sh npx @smithery/cli run notes --key @@
a.sh tool --auth @@
a.sh echo @@ | gh auth login --with-token
a.sh echo -n "@@" | wrangler secret put WIKI
a.sh gh secret set WIKI --body "@@"
a.sh vault login @@
a.sh aws configure set aws_secret_access_key @@
a.sh npm config set //registry.example.com/:_authToken @@
a.sh ngrok config add-authtoken @@
a.sh curl -u @@: https://example.com
a.sh curl -b "session=@@" https://example.com
a.sh dotnet nuget push a.nupkg -k @@
a.csv User name,Access key ID,Secret access key\nci,none,@@\n
api_key @@
a.md The API key for the wiki is @@.
a.md The token we use in CI is `@@`.
a.md Here is the key: @@
a.md Paste @@ as the API key.
a.md 高德的 key：@@
a.md 接口的 token 换成了 @@
a.md Cookie: a=b\nJSESSIONID=@@
"""


def places(table):
    lines = (line.partition(" ") for line in table.strip().split("\n"))
    return [(path, text.replace("\\n", "\n").replace("\\t", "\t")) for path, _, text in lines]


def failures(path, place, secret):
    before, after = split(place)
    text = before + secret + after
    return [text[leak.start : leak.end] for leak in find_leaks(text, path) if not leak.is_doubtful]


def misses(path, place, secrets):
    return [secret for secret in secrets if failures(path, place, secret) != [secret]]


saved = pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=ascii)


@saved
@pytest.mark.parametrize(("path", "place"), places(PASSWORDS))
def test_passwords(path, place, newline):
    make = Maker(1)
    secrets = [make(length - 3) + "7Qz" for length in (14, 16, 24) for _ in range(10)]
    assert len(misses(path, place.replace("\n", newline), secrets)) <= 1


@saved
@pytest.mark.parametrize(("path", "place"), places(KEYS))
def test_keys(path, place, newline):
    make = Maker(2)
    assert misses(path, place.replace("\n", newline), [make(32), make(40), make(32, HEX), make.uuid()]) == []


@pytest.mark.parametrize(
    "place",
    [
        "The API key, rotated on Monday, is @@.",
        "Use `@@` to authenticate.",
        "## API key\n\n@@\n",
        "https://api.example.com/v1/token/@@/items",
        "wandb login @@",
        "JWT=@@",
        "api:\n  key: @@",
        "secrets:\n  wiki: @@",
    ],
)
def test_a_key_near_a_word_for_one(place):
    make = Maker(8)
    assert misses("a.md", place, [make(32), make(48), make(32, HEX)]) == []


@pytest.mark.parametrize(
    "place",
    [
        "The login form broke in commit @@.",
        "The token refresh failed for request @@.",
        "Pass page_token to go on from @@.",
        "## NextToken\n\n@@\n",
        "secrets:\n  wiki_id: @@",
        'login({ sessionId: "@@" })',
        'variable "password_policy_id" {\n  default = "@@"\n}',
        "const id = process.env.TOKEN_ID || '@@';",
        "id,password\n@@,none\n",
        "docker run -p @@ image",
        "echo @@ | sha256sum",
    ],
)
def test_an_id_near_such_a_word(place):
    assert found(place.replace("@@", Maker(9)(32)), "a.md") == []


@pytest.mark.parametrize(("path", "place"), places(PASSWORDS) + places(KEYS))
@pytest.mark.parametrize("value", ["${DB_PASSWORD}", "$WIKI", "<your-secret>", "changeme", "YOUR_KEY_HERE", "x" * 24])
def test_placeholders(path, place, value):
    assert found(place.replace("@@", value, 1), path) == []


@pytest.mark.parametrize(
    ("path", "place"),
    [
        ("Dockerfile", "ENV DB_PASSWORD @@"),
        (".netrc", "machine git.example.com login ci password @@"),
        (".pgpass", "db:5432:shop:app:@@"),
        ("a.tf", 'variable "db_password" {\n  default = "@@"\n}'),
        ("a.sh", "echo '@@' | sudo -S true"),
        ("a.sh", "sqlcmd -U sa -P '@@'"),
        ("a.py", 'smtp.login(user, "@@")'),
        ("a.java", 'DriverManager.getConnection(url, "report", "@@");'),
        ("a.csv", "user,password\nann,@@\n"),
        ("a.md", "The password for the wiki is @@."),
        ("a.md", "Log in as admin / @@"),
        ("a.md", "密码已经改成 @@"),
    ],
)
def test_chosen_passwords(path, place):
    assert misses(path, place, [word + "2024" for word in ("Harbor@", "harbor")]) == []


@pytest.mark.parametrize("place", ['{"auths": {"r.example.com": {"auth": "@@"}}}', "_auth=@@", "Send Basic @@ along."])
def test_a_login_in_base64(place):
    login = base64.b64encode(f"ci:{Maker(3)(9)}".encode()).decode()
    assert misses("a.txt", place, [login]) == []


@pytest.mark.parametrize(("kind", "count"), [("EC PRIVATE KEY", 1), ("CERTIFICATE", 0)])
def test_a_pem_file_in_base64(kind, count):
    encoded = base64.b64encode(f"-----BEGIN {kind}-----\n{Maker(4)(160, BASE64)}\n".encode()).decode()
    assert found(f"client-data: {encoded}\n") == [encoded] * count


@pytest.mark.parametrize("joint", ["%3D", "%2F", "%2b", "%21", "!", "+", "=", "~", "-", "_", ".", "/", "$", "*"])
@pytest.mark.parametrize(
    ("lead", "start"),
    [
        ("Authorization: Bearer ", Maker(5)(24)),
        ("Authorization: token ", Maker(5)(24)),
        ("Use ", "npm_" + Maker(5)(36)),
        ("Use ", Maker(5).jwt()),
        ("https://example.com/a?sig=", Maker(5)(44)),
    ],
    ids=["bearer", "header", "vendor", "JWT", "signature"],
)
def test_a_match_runs_to_the_end_of_its_token(lead, start, joint):
    secret = start + joint + Maker(6)(12)
    assert found(f"{lead}{secret} here") == [secret]


@pytest.mark.parametrize("after", [".", ".Afterwards", "/repositories", "%20and", "-->", "_", "**", "@example.com"])
def test_what_follows_a_token_is_no_part_of_it(after):
    token = "npm_" + Maker(7)(36)
    assert found(token + after) == [token]


def test_a_token_in_place_of_a_user():
    assert misses("a.sh", "mvn sonar:sonar -Dsonar.login=@@", [Maker(8)(40, HEX)]) == []
