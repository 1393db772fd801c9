team: Demo with a scripted judge, scripted hand labels and scripted dates
repo: https://git.example.com/demo/team.git
