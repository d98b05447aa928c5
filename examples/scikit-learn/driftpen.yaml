trainers:
  scikit-learn:
    command: [python, train.py]
    timeout_seconds: 600

deploy_hooks:
  shop:
    command: [python, deploy.py]
