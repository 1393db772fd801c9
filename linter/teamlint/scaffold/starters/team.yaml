team: NAME
# The URL that members give to `teamai init`.
repo: https://git.example.com/your-org/your-team.git
# Who hosts it: github, gitlab, tgit, cnb or gitcode. With `git`, teamai opens no pull requests.
provider: git
# For teamai's texts and teamlint's reports in Chinese:
# language: zh
